// Each element's colour and symbol. No two elements share a symbol, so colour is never needed.

#import "text.typ": data

// The drawn symbols are outlines on a square of 100.
#let outline(..parts) = (size, ink) => box(width: size, height: size, for part in parts.pos() {
  let point(pair) = (pair.at(0) / 100 * size, pair.at(1) / 100 * size)
  let (first, ..rest) = part
  place(curve(
    fill: ink,
    curve.move(point(first)),
    ..rest.map(step => if step.len() == 2 { curve.line(point(step)) } else { curve.cubic(..step.chunks(2).map(point)) }),
    curve.close(mode: "straight"),
  ))
})
#let letter(sign) = (size, ink) => box(width: size, height: size, align(center + horizon, text(
  font: "DejaVu Sans", size: size * if sign.clusters().len() > 1 { 1.3 / sign.clusters().len() } else { 1.15 }, fill: ink,
  top-edge: "bounds", bottom-edge: "bounds", sign,
)))
#let gust(y, end) = ((4, y), (25, y - 16, 45, y + 8, end, y - 8), (end, y + 4), (45, y + 20, 25, y - 4, 4, y + 12))

// Colours, symbols, and the beginnings of the names that suggest them.
#let kinds = (
  ("#c8401e", outline(((50, 0), (64, 14, 68, 30, 65, 46), (72, 42, 78, 34, 80, 24), (102, 58, 90, 100, 50, 100), (12, 100, 0, 64, 18, 32), (20, 42, 26, 50, 33, 53), (30, 34, 46, 20, 50, 0))),
    "fire flame ember lava magma blaze cinder вог полум огонь feuer fuego fogo feu ogień"),
  ("#1668b0", outline(((50, 2), (62, 24, 82, 44, 82, 67), (82, 86, 68, 100, 50, 100), (32, 100, 18, 86, 18, 67), (18, 44, 38, 24, 50, 2))),
    "water tide sea ocean aqua river вод мор wasser agua água eau woda"),
  ("#7a5a2e", outline(((0, 90), (38, 12), (58, 52), (70, 34), (100, 90))),
    "earth rock stone ground mountain земл камін гор erde tierra terra terre ziemia"),
  ("#8fd3d0", outline(gust(20, 80), gust(46, 96), gust(72, 72)),
    "air wind gale sky storm flying повітр віт возд luft aire powietrze"),
  ("#cfe6f7", letter("❄"), "ice frost snow winter cold лід крига мороз лёд eis hielo gelo glace"),
  ("#68727e", letter("⚙"), "iron metal steel machine заліз метал сталь eisen"),
  ("#2f7d3a", letter("☘"), "nature grass forest wood plant leaf природ ліс трав wald"),
  ("#f2d24b", letter("☀"), "light sun holy day світл сон свет licht luz"),
  ("#3b2d5c", letter("☾"), "dark shad night moon void темр тін ніч тьма dunkel"),
  ("#f0a91e", letter("⚡"), "electr lightning thunder spark блиск грім молни blitz"),
  ("#7b3f98", letter("☠"), "poison death undead ghost отру смерт"),
  ("#b3262e", letter("♥"), "red heart червон черв rot"),
  ("#1f4fa8", letter("♦"), "blue diamond син блакит бубн blau"),
  ("#23803c", letter("♣"), "green club зелен треф grün"),
  ("#26282c", letter("♠"), "black spade чорн пік schwarz"),
  ("#f2cf2e", letter("✹"), "yellow gold жовт золот gelb"),
)
// Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
#let palette = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#333333")
#let shapes = "●▲■◆✚✿⬟❖⚑✦♜⚓".clusters()

// The kind whose word fits the most of the name, of those that no earlier element has taken.
#let elements = {
  let (taken, found) = ((), ())
  for (number, element) in data.elements.enumerate() {
    let fit(kind) = calc.max(0, ..kinds.at(kind).last().split(" ").filter(word => lower(element.name).starts-with(word)).map(str.len))
    let fitting = range(kinds.len()).filter(kind => kind not in taken and fit(kind) > 0).sorted(key: fit)
    let (colour, symbol, ..) = if fitting == () {
      (palette.at(calc.rem(number, palette.len())), letter(shapes.at(number, default: str(number + 1))))
    } else {
      taken.push(fitting.last())
      kinds.at(fitting.last())
    }
    found.push((name: element.name, colour: rgb(if element.colour == none { colour } else { element.colour }), symbol: symbol))
  }
  found
}
#let no-element = (name: none, colour: rgb("#33475b"), symbol: letter("✦"))

#let is-light(colour) = oklab(colour).components().first() > 66%
#let ink-on(colour) = if is-light(colour) { rgb("#15181d") } else { white }
// The same hue, dark enough to read on paper.
#let deep(colour) = {
  let (lightness, chroma, hue, ..) = oklch(colour).components()
  oklch(calc.min(lightness, 42%), chroma, hue).rgb()
}

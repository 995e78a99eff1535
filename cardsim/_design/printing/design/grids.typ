// Gapless grids of cards for a virtual table, and then the back. A point is a pixel.

#import "text.typ": at, data
#import "card.typ": back, front, height, width

#let (across, down) = (408pt, 570pt)
#let cell(side) = box(width: across, height: down, clip: true, place(
  scale(x: across / width * 100%, y: down / height * 100%, origin: top + left, side),
))
#set text(lang: data.lang, hyphenate: false)
#set page(margin: 0pt)
#for grid in data.grids {
  page(width: grid.columns * across, height: grid.rows * down, for (place, card) in grid.cards.enumerate() {
    at(calc.rem(place, grid.columns) * across, calc.quo(place, grid.columns) * down, cell(front(data.cards.at(card), bleed: 1mm)))
  })
}
#page(width: across, height: down, cell(back(bleed: 1mm)))

// Setting the designer's words. They arrive as strings, so nothing in them is ever run.

#let data = json(bytes(sys.inputs.data))
#let sans = (..data.fonts, "DejaVu Sans")
#let serif = (..data.fonts, "Libertinus Serif", "DejaVu Sans")
#let smallest = 4.5pt

#let is-right-to-left(words) = words.contains(regex("^\\P{L}*[\\p{Hebrew}\\p{Arabic}\\p{Syriac}\\p{Thaana}]"))

// Strings with a line between each two, in the largest type up to `size` that fits the box.
// A word is split only in small type. What still does not fit is cut, and noted as <cut>.
#let fitted(words, width, height, size, place: horizon + start, ..style) = context {
  let lines = if type(words) == str { (words,) } else { words }
  let direction = if is-right-to-left(lines.join("", default: "")) { rtl } else { ltr }
  let set-in(size, lines) = text(size: size, dir: direction, ..style, {
    set par(leading: 0.42em, spacing: 0.8em)
    for line in lines { par(line) }
  })
  let is-too-wide(size, word) = measure(text(size: size, ..style, word)).width > width
  let is-too-tall(size, lines) = measure(block(width: width, set-in(size, lines))).height > height
  let splittable(size) = lines.map(line => line.split(" ").map(word => {
    if is-too-wide(size, word) { word.clusters().join("\u{200b}") } else { word }
  }).join(" "))

  let all-words = lines.map(line => line.split(" ")).flatten()
  let longest = all-words.sorted(key: word => -word.len()).slice(0, calc.min(3, all-words.len()))
  let size = size
  while size > smallest and longest.any(word => is-too-wide(size, word)) and (size > 6pt or all-words.len() == 1 and not is-too-wide(smallest, longest.first())) {
    size = calc.max(smallest, size * 0.93)
  }
  while size > smallest and is-too-tall(size, splittable(size)) { size = calc.max(smallest, size * 0.93) }
  let shown = splittable(size)
  if is-too-tall(size, shown) {
    [#metadata(lines.join(" "))<cut>]
    let letters = shown.join(" ").clusters()
    while letters.len() > 1 and is-too-tall(size, shown) {
      letters = letters.slice(0, int(letters.len() * 0.9))
      shown = (letters.join() + "…",)
    }
  }
  block(width: width, height: height, text(dir: direction, align(place, set-in(size, shown))))
}

// From the top left corner of what holds it.
#let at(x, y, body) = place(top + left, dx: x, dy: y, body)

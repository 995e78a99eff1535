// Sheets of nine cards to cut out, and then the pages of words: what to take out, the rules, scores.

#import "text.typ": at, data, fitted, sans
#import "card.typ": back, die, front, height, width

#set document(title: data.title, date: none)
#set text(font: sans, lang: data.lang, hyphenate: false)
#set page(paper: (a4: "a4", letter: "us-letter").at(data.paper), margin: 16mm)

// The nine places lie in the middle of the page, so a mirrored place is behind its card.
#let sheet(body) = page(margin: 0mm, place(center + horizon, box(width: 3 * width, height: 3 * height, body)))
#let sheets = data.copies.chunks(9)
#for (number, cards) in sheets.enumerate() {
  let places = range(cards.len()).map(place => (calc.rem(place, 3), calc.quo(place, 3)))
  let rows = calc.ceil(cards.len() / 3)
  sheet({
    set line(length: 4mm, stroke: 0.4pt)
    for column in range(4) { for y in (-5mm, rows * height + 1mm) { at(column * width, y, line(angle: 90deg)) } }
    for row in range(rows + 1) { for x in (-5mm, 3 * width + 1mm) { at(x, row * height, line()) } }
    for (card, (column, row)) in cards.zip(places) {
      at(column * width, row * height, front(data.cards.at(card)))
      at(column * width, row * height, rect(width: width, height: height, stroke: 0.25pt + gray))
    }
    at(-4.5mm, 0mm, rotate(-90deg, reflow: true, fitted(data.labels.at(number), height, 4mm, 6pt, place: center + horizon)))
  })
  if data.has_backs {
    // Printers shift the second side a little, so the colour goes on past the outer cuts.
    sheet(for (column, row) in places { at((2 - column) * width, row * height, back(bleed: 2.5mm)) })
  }
}

#let key-to-die(size) = grid(
  columns: (auto, 1fr) * if data.faces <= 12 { 3 } else { 4 },
  gutter: 0.6em,
  align: horizon,
  ..range(1, data.faces + 1).map(face => (
    die((face,), 1.9 * size),
    data.attributes.find(attribute => face in attribute.faces).name,
  )).flatten(),
)

#let score-tables(part) = for _ in range(calc.quo(24, part.labels.len() + 1)) {
  v(6mm)
  table(
    columns: (1fr,) * (part.players + 1), rows: 9mm, align: horizon, stroke: 0.5pt,
    table.hline(y: part.labels.len() - 1, stroke: 1.5pt),
    ..part.labels.map(label => (strong(label), ..([],) * part.players)).flatten(),
  )
}

#let words-in(size, parts) = {
  set text(size: size)
  set par(leading: 0.45em, spacing: 0.85em)
  for part in parts {
    if part.kind == "title" { block(below: 1em, text(17pt, weight: "bold", part.text)) }
    if part.kind == "heading" { block(above: 1.3em, below: 0.8em, sticky: true, text(size + 2pt, weight: "bold", part.text)) }
    if part.kind == "text" { par(part.text) }
    if part.kind == "bold" { par(strong(part.text)) }
    if part.kind == "die" { key-to-die(size) }
    if part.kind == "scores" { score-tables(part) }
  }
}

// Each in the largest type at which it takes one page.
#for parts in data.pages {
  page(layout(room => {
    let fits(size) = measure(block(width: room.width, words-in(size, parts))).height <= room.height
    words-in(((10.5pt, 10pt, 9.5pt, 9pt, 8.5pt).filter(fits) + (8pt,)).first(), parts)
  }))
}

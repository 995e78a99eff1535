// A card and its back. Every output draws them from here.
//
// The element and the values stand in a rail down the left edge, which shows in a fanned hand.
// `bleed` is how far the colours go on past the cut.

#import "text.typ": at, data, fitted, sans, serif
#import "elements.typ": deep, elements, ink-on, no-element

#let (width, height) = (63mm, 88mm)
#let safe = 3.4mm // Nothing that matters lies nearer to the cut.
#let (ink, paper) = (rgb("#15181d"), rgb("#fbf8f1"))
#let attributes = data.attributes

#let longest(strings) = calc.max(0, ..strings.map(words => words.clusters().len()))
#let rail = calc.min(29mm, 18mm + 1.7mm * calc.max(0, data.longest_value - 3))
// Few short names fit in the rail. Others are written beside it, below the picture.
#let names-in-rail = attributes.len() <= 7 and longest(attributes.map(attribute => attribute.name)) <= 13

#let pips = (((1, 1),), ((0, 2), (2, 0)), ((0, 2), (1, 1), (2, 0)), ((0, 0), (0, 2), (2, 0), (2, 2)),
  ((0, 0), (0, 2), (1, 1), (2, 0), (2, 2)), ((0, 0), (0, 1), (0, 2), (2, 0), (2, 1), (2, 2)))

// The faces of the die that pick an attribute.
#let die(faces, size) = if faces != () {
  box(width: size, height: size, radius: size / 5, fill: white, stroke: 0.4pt + ink, {
    if data.faces <= 6 and faces.len() == 1 {
      for (x, y) in pips.at(faces.first() - 1) {
        at(size * (0.155 + 0.25 * x), size * (0.155 + 0.25 * y), circle(radius: size * 0.095, fill: ink))
      }
    } else {
      let numbers = faces.map(str).join(" ")
      let size = size * calc.min(0.72, 0.95 / calc.sqrt(numbers.len() + 1))
      align(center + horizon, par(leading: 0.15em, text(size: size, weight: "bold", fill: ink, numbers)))
    }
  })
}

// The lowest tier has none. They count up from it, so an expansion's new tier changes no other.
#let metal(tier) = if tier not in (none, 0) {
  let metals = (("#eef1f5", "#aab4c0"), ("#fbe9a6", "#d9a92f"), ("#ffd0b0", "#e8743b"), ("#ecd9fb", "#a678d6"))
  let (light, dark) = metals.at(tier - 1, default: metals.last())
  gradient.linear(rgb(dark), rgb(light), rgb(dark), angle: 20deg)
}

#let draw-rail(card, element, rows, bleed) = {
  let (on-rail, inner) = (ink-on(element.colour), rail - safe - 1.2mm)
  at(-bleed, -bleed, rect(width: rail + bleed, height: height + 2 * bleed, fill: element.colour))
  at(rail, -bleed, rect(width: 0.5mm, height: height + 2 * bleed, fill: deep(element.colour)))
  at(safe + (inner - 9mm) / 2, safe, (element.symbol)(9mm, on-rail))
  if element.name != none {
    at(safe, safe + 9.4mm, fitted(element.name, inner, 5mm, 7.5pt, place: center + horizon, weight: "bold", fill: on-rail))
  }
  for (row, (attribute, value)) in attributes.zip(card.values).enumerate() {
    let top = rows.top + row * rows.height
    let fill = on-rail
    if row == data.rolled {
      at(safe - 1.2mm, top, rect(width: rail - safe + 0.8mm, height: rows.height, radius: 1.2mm, fill: white, stroke: 1pt + ink))
      fill = ink
    } else {
      at(safe, top, line(length: inner, stroke: 0.3pt + on-rail.transparentize(60%)))
    }
    let for-name = if names-in-rail { 3.3mm } else { 0mm }
    let for-value = calc.min(7.5mm, rows.height - for-name)
    let pad = (rows.height - for-name - for-value) / 2
    if names-in-rail {
      at(safe, top + pad + 0.6mm, fitted(attribute.name, inner, for-name - 0.6mm, 6pt, fill: fill))
    } else {
      let room = width - safe - rail - 2.5mm
      at(rail + 2.5mm, top, line(length: room, stroke: 0.3pt + ink.transparentize(75%)))
      at(rail + 2.5mm, top, fitted(attribute.name, room, rows.height, calc.min(8.5pt, rows.height * 0.62), fill: ink))
    }
    let (middle, die-size) = (top + pad + for-name, calc.min(4.2mm, for-value * 0.8))
    at(safe, middle + (for-value - die-size) / 2, die(attribute.faces, die-size))
    at(safe + die-size + 0.5mm, middle, fitted(
      value, inner - die-size - 0.5mm, for-value, calc.min(15pt, for-value * 0.85), place: right + horizon, weight: "bold", fill: fill,
    ))
  }
}

// Without a picture, the element's symbol fills its place.
#let draw-window(card, element, size, frame) = box(..size, radius: 1.5mm, clip: true, stroke: 1.4pt + frame, {
  if card.picture != none {
    // A tall picture loses more of its foot than of its head.
    let tall = calc.max(size.height, measure(image("/" + card.picture, width: size.width)).height)
    place(top, dy: (size.height - tall) / 6, image("/" + card.picture, width: size.width, height: tall, fit: "cover"))
  } else {
    let (side, shade) = (calc.min(size.width, size.height), deep(element.colour))
    place(rect(width: 100%, height: 100%, fill: gradient.radial(element.colour.lighten(88%), element.colour.lighten(45%), radius: 75%)))
    for ring in (0.8, 1.15, 1.5, 1.85) {
      place(center + horizon, circle(radius: side * ring / 2, stroke: 0.5pt + shade.transparentize(78%)))
    }
    place(center + horizon, (element.symbol)(side * 0.48, shade))
  }
})

#let coloured(card, bleed) = context {
  let element = if card.element == none { no-element } else { elements.at(card.element) }
  let (left, inner, bottom) = (rail + 2.5mm, width - safe - rail - 2.5mm, height - safe)
  let top-of-body = safe + if data.tiers == () { 14mm } else { 16.5mm }
  let has-more = data.has_more
  let rows-top = if names-in-rail or not has-more or attributes.len() > 16 { safe + 15.5mm } else {
    calc.max(top-of-body + 21mm, bottom - attributes.len() * 5.2mm)
  }
  let rows = (top: rows-top, height: calc.min(13mm, (bottom - rows-top) / attributes.len()))
  let shine = metal(card.tier)

  at(-bleed, -bleed, rect(width: width + 2 * bleed, height: height + 2 * bleed, fill: paper))
  if shine != none { at(rail, -bleed, rect(width: width - rail + bleed, height: top-of-body - 1.5mm + bleed, fill: shine)) }
  at(left, safe, fitted(card.name, inner, 10.4mm, 15pt, font: serif, weight: "bold", fill: ink))
  if card.tier != none {
    let stars = if data.tiers.len() <= 7 { "★" * (card.tier + 1) } else { "★" + str(card.tier + 1) }
    at(left, safe + 11.2mm, fitted(stars + " " + data.tiers.at(card.tier), inner, 3.4mm, 7pt, fill: ink))
  }

  let room = if names-in-rail { bottom } else { rows.top - 1.2mm } - top-of-body
  let frame = if shine == none { deep(element.colour) } else { shine.stops().first().first().darken(15%) }
  let words(..size) = fitted(card.texts, ..size, 9.5pt, place: center + horizon, font: serif, style: "italic", fill: ink)
  if names-in-rail {
    // A picture keeps its shape as far as there is room, and long texts get more room.
    let most = if card.texts == () { room } else if card.texts.join().len() > 200 { 30mm } else { 42mm }
    let tall = if card.picture == none { most } else {
      calc.min(most, calc.max(24mm, measure(image("/" + card.picture, width: inner)).height))
    }
    at(left, top-of-body + if card.texts == () { (room - tall) / 2 } else { 0mm }, draw-window(card, element, (width: inner, height: tall), frame))
    if card.texts != () { at(left, top-of-body + tall + 2mm, words(inner, room - tall - 2mm)) }
  } else if room > 10mm {
    let wide = if card.texts == () { inner } else if card.picture == none { 0mm } else { inner * 0.48 }
    if wide > 0mm { at(left, top-of-body, draw-window(card, element, (width: wide, height: room), frame)) }
    if card.texts != () { at(left + wide + 1mm, top-of-body, words(inner - wide - 1mm, room)) }
  } else if card.picture != none or card.texts != () {
    [#metadata(card.name)<cut>]
  }
  draw-rail(card, element, rows, bleed)
}

// Black on white, with no picture or text, to save ink.
#let plain(card) = {
  let (margin, top) = (4mm, 4mm)
  let inner = width - 2 * margin
  if card.element != none {
    at(margin, top, rect(width: inner, height: 8mm, radius: 1.5mm, fill: black))
    at(margin + 2mm, top, fitted(elements.at(card.element).name, inner - 4mm, 8mm, 13pt, weight: "bold", fill: white))
    top += 9mm
  }
  at(margin, top, fitted(card.name, inner, 15mm, 14pt, weight: "bold"))
  top += 15mm
  if card.tier != none {
    at(margin, top, rect(width: inner, height: 5mm, radius: 2.5mm, stroke: 0.25pt + gray))
    at(margin + 2mm, top, fitted(data.tiers.at(card.tier), inner - 4mm, 5mm, 9pt, place: center + horizon))
    top += 6mm
  }
  top += 1mm
  let columns = if attributes.len() > 11 { 2 } else { 1 }
  let rows = calc.ceil(attributes.len() / columns)
  let (across, down) = ((inner + 2mm) / columns - 2mm, calc.min(13mm, (height - margin - top) / rows))
  let size = calc.min(17pt, 0.72 * down)
  let for-value = calc.min(0.6 * across, 0.72 * size * calc.max(2, data.longest_value) + 1mm)
  for (place, (attribute, value)) in attributes.zip(card.values).enumerate() {
    let (x, y) = (margin + calc.quo(place, rows) * (across + 2mm), top + calc.rem(place, rows) * down)
    at(x, y, line(length: across, stroke: 0.25pt + gray))
    at(x, y, fitted(attribute.name, across - for-value, down, calc.min(11pt, size)))
    at(x + across - for-value, y, fitted(value, for-value, down, size, place: right + horizon, weight: "bold"))
  }
}

#let front(card, bleed: 0mm) = box(width: width, height: height, {
  set text(font: sans)
  if data.is_plain { plain(card) } else { coloured(card, bleed) }
})

// Nothing on it depends on the cards, so an expansion's backs match the base game's.
// It has no border that a cut could make lopsided.
#let back(bleed: 0mm) = box(width: width, height: height, {
  let (ground, gold) = if data.is_plain { (white, black) } else { (rgb("#1d2a3d"), rgb("#e6c878")) }
  at(-bleed, -bleed, rect(width: width + 2 * bleed, height: height + 2 * bleed, fill: ground))
  for inset in (6mm, 7mm) {
    at(inset, inset, rect(width: width - 2 * inset, height: height - 2 * inset, radius: 9mm - inset, stroke: 0.5pt + gold))
  }
  let star(size) = (no-element.symbol)(size, gold)
  let stars = stack(dir: ltr, spacing: 2mm, ..(3mm, 5mm, 3mm).map(size => box(height: 5mm, align(horizon, star(size)))))
  place(center + top, dy: 15mm, stars)
  place(center + bottom, dy: -15mm, stars)
  if data.has_own_title {
    at(10mm, 27mm, fitted(data.title, width - 20mm, 34mm, 24pt, place: center + horizon, font: serif, weight: "bold", fill: gold))
  } else {
    place(center + horizon, star(22mm))
  }
})

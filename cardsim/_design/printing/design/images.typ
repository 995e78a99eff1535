// A page for each card and one for the back, with `bleed` inches all round a card of poker size.

#import "text.typ": data
#import "card.typ": back, front, height, width

#let (across, down, bleed) = (2.5in, 3.5in, data.bleed * 1in)
#set text(lang: data.lang, hyphenate: false)
#set page(width: across + 2 * bleed, height: down + 2 * bleed, margin: bleed)
#for side in (..data.cards.map(card => front(card, bleed: 4mm)), back(bleed: 4mm)) {
  page(place(scale(x: across / width * 100%, y: down / height * 100%, origin: top + left, side)))
}

// An article's look, and the functions through which its text gets every number.

#let facts = json("facts.json")

// Numbers

#let whole(x) = if x == none { "?" } else {
  str(int(calc.round(x))).replace(regex("\d{4,}"), found => found.text.clusters().rev().chunks(3).map(array.join).join(",").rev())
}
#let fixed(x, digits) = if x == none { "?" } else if digits == 0 { whole(x) } else {
  let text = str(int(calc.round(calc.abs(x) * calc.pow(10, digits))))
  text = "0" * calc.max(0, digits + 1 - text.len()) + text
  (if x < 0 and int(text) > 0 { "−" }) + text.slice(0, -digits) + "." + text.slice(-digits)
}
#let num(x) = if x == none { "?" } else if x != 0 and not (0.00005 <= calc.abs(x) and calc.abs(x) < 1e12) {
  let power = calc.floor(calc.log(calc.abs(x)))
  [#fixed(x / calc.pow(10.0, power), 2) × 10#super(str(power))]
} else if calc.abs(x) >= 100 { whole(x) } else {
  fixed(x, if calc.abs(x) >= 10 { 1 } else if calc.abs(x) >= 0.1 { 2 } else if calc.abs(x) >= 0.01 { 3 } else { 4 })
}
#let percent(share, digits: 0) = if share == none { "?" } else {
  str(calc.round(100 * share, digits: digits)) + "%"
}
#let span(numbers, shown: whole) = shown(calc.min(..numbers)) + " to " + shown(calc.max(..numbers))
#let within(estimate, low, high) = if low == none and high == none { num(estimate) } else {
  num(estimate) + " (" + num(low) + " to " + num(high) + ")"
}

// Results

// A name may leave out its folder and its notebook, as long as it fits only one thing.
// Other settings may not make everything, so only the full results must have it.
#let lookup(kind, things, name) = {
  let fitting = things.keys().filter(key => key.ends-with("/" + name))
  if name in things { return things.at(name) }
  if fitting.map(key => things.at(key)).dedup().len() == 1 { return things.at(fitting.first()) }
  let (trouble, choices) = if fitting == () { ("no ", things.keys()) } else { ("more than one ", fitting) }
  let offer = if choices != () { "; choose from " + choices.join(", ") }
  assert(not facts.full and fitting == (), message: "there is " + trouble + kind + " named '" + name + "'" + offer)
}
#let value(name) = lookup("value", facts.values, name)
#let rows(name, ..wanted) = {
  let found = lookup("table", facts.tables, name)
  if found == none { return () }
  found.rows.filter(row => wanted.named().pairs().all(((column, value)) => row.at(column) == value))
}
#let claim(name) = lookup("claim", facts.claims, str(name))
#let part(name, ..label, under: none) = {
  let judged = claim(name)
  if under != none { judged = judged.readings.at(under) }
  let parts = if judged == none { () } else { judged.at("parts", default: ()) }
  let wanted = label.pos().at(0, default: if parts.len() == 1 { parts.first().label } else { "" })
  lookup("effect", parts.map(each => (each.label, each)).to-dict(), wanted)
}
#let effect(..place) = {
  let found = part(..place)
  if found == none { num(none) } else { within(found.estimate, found.low, found.high) }
}

// Words that go beyond a number are checked too: if the results stop bearing them out, no article is made.
#let given(holds) = assert(holds or not facts.full, message: "the results no longer bear out the article's text")

// Exhibits

#let colours = (reproduced: rgb("#0072B2"), contradicted: rgb("#B34700"), inconclusive: luma(40%))
#let verdict(word) = text(fill: colours.at(word, default: rgb("#7A5200")), weight: "bold", word)

#let plain-table(columns, align: left, header, ..cells) = table(
  columns: columns, align: align, stroke: none, inset: (x: 4pt, y: 2.6pt),
  table.hline(), table.header(..header.map(strong)), table.hline(stroke: 0.4pt), ..cells, table.hline(),
)
// The caption is the notebook's, unless one is given.
#let picture(name, ..caption, tag: none, placement: auto) = {
  let found = lookup("figure", facts.figures, name)
  if found != none [#figure(image(found.file), caption: caption.pos().at(0, default: found.caption), placement: placement) #tag]
}
#let results-table(name, ..caption, tag: none) = {
  let found = lookup("table", facts.tables, name)
  if found == none { return }
  let sides = found.numeric.map(each => if each { right } else { left })
  let cells = plain-table(sides.len(), align: sides, found.header, ..found.body.flatten())
  [#figure(kind: table, caption: caption.pos().at(0, default: found.caption), cells) #tag]
}

#let part-line(each) = {
  [#each.label: #within(each.estimate, each.low, each.high)]
  if each.published != none { text(fill: luma(35%))[, paper #num(each.published)] }
}
#let parts-cell(judged) = {
  let parts = judged.at("parts", default: ())
  let mixed = parts.map(each => each.verdict).dedup().len() > 1
  let line(each) = part-line(each) + if mixed [ #verdict(each.verdict)]
  if parts.len() == 0 { return judged.evidence.join(linebreak()) }
  if parts.len() <= 8 { return parts.map(line).join(linebreak()) }
  let held = parts.filter(each => each.verdict == "reproduced")
  let weakest = held.sorted(key: each => -each.estimate).slice(0, calc.min(2, held.len()))
  let others = parts.filter(each => each.verdict != "reproduced")
  [#held.len() of #parts.len() are reproduced. The weakest:]
  (weakest + others.slice(0, calc.min(6, others.len()))).map(each => linebreak() + line(each)).join()
}
#let claims-table(caption, study: none) = figure(
  kind: table, caption: caption,
  plain-table(
    (auto, 1fr, 1.75fr), ([], [Claim and verdict], [Effects]),
    ..facts.claims.values().filter(judged => study in (none, judged.paper)).map(judged => (
      judged.name,
      [#judged.sentence \ #verdict(judged.verdict). #judged.at("robustness", default: "")],
      [#emph(judged.test) \ #parts-cell(judged)],
    ).map(table.cell.with(breakable: false)) + (table.hline(stroke: 0.2pt + luma(70%)),)).flatten(),
  ),
)

// The same functions, but where notebooks share a name they take this notebook's.
#let preferring(notebook) = {
  let own(function, things, spelt) = (name, ..rest) => {
    let has-it = things.keys().any(key => key.ends-with("/" + spelt(str(name))))
    function(if has-it { spelt(str(name)) } else { name }, ..rest)
  }
  let (inside, judged) = (name => notebook + "/" + name, name => name + " (" + notebook + ")")
  (
    value: own(value, facts.values, inside),
    claim: own(claim, facts.claims, judged), part: own(part, facts.claims, judged), effect: own(effect, facts.claims, judged),
    rows: own(rows, facts.tables, inside), results-table: own(results-table, facts.tables, inside),
    picture: own(picture, facts.figures, inside),
  )
}

#let article(title: facts.title, author: facts.authors, abstract: none, caveat: none, body) = {
  set document(title: title, author: author, date: none, keywords: facts.key)
  set page(paper: "a4", margin: (x: 2.2cm, y: 2.2cm), numbering: "1")
  set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb")
  set par(justify: true, leading: 0.55em, spacing: 0.85em)
  set heading(numbering: "1.1")
  show heading: set block(above: 1.3em, below: 0.7em)
  show figure.where(kind: table): set figure.caption(position: top)
  show figure.where(kind: table): set block(breakable: true)
  show figure.caption: each => block(sticky: each.kind == table, align(left, text(size: 9pt, each)))
  show table: set text(size: 8.3pt)
  show table: set par(justify: false, leading: 0.45em)
  align(center, text(size: 17pt, weight: "bold", par(justify: false, title)))
  align(center, author)
  if not facts.full {
    block(fill: rgb("#FFF3D6"), inset: 8pt, width: 100%)[
      *These are not the full results.* They come from runs with other settings. #caveat
    ]
  }
  if abstract != none { pad(x: 1cm, y: 0.4cm)[*Abstract.* #abstract] }
  body
}

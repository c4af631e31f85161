# How people say numbers, beyond the standard spellings. Model-written.
numbers:
  spelled: {hundert: 100, tausend: 1000, zwo: 2}
  minus: [minus]
  point: [komma]
  links: [und]
  halves: [einhalb]
  decimal_mark: ","

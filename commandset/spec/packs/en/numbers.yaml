# How people say numbers, beyond the standard spellings. Model-written.
numbers:
  spelled: {hundred: 100, a hundred: 100, thousand: 1000, a thousand: 1000, a dozen: 12, fourty: 40}
  minus: [minus, negative]
  point: [point]
  links: [and, "&"]
  zeros: [oh, o]
  halves: [and a half]
  decimal_mark: "."

# What people type.
---
defaults: &defaults
  lr: 1.0e-3
  head: {width: 1, depth: 2}
other: &other {lr: 5, seed: 7}
train:
  <<: [*defaults, *other]
  head: {width: 3}   # Replaces the whole mapping.
  again: 1
  again: 2
layers: [*other, {<<: *other, seed: 8}, [1.0, on, ~, "é"], []]
booleans: {a: yes, b: No, c: OFF, d: True, e: y, f: tRUE, g: "true"}
nothing: {a: , b: ~, c: Null, d: None, e: {}, f: ""}
integers: {a: 1_000, b: 0x1F, c: 010, d: 0b11, e: -7, f: +7, g: 1:30:00, h: 0, i: 089, j: 1:60, k: 0o7}
seed: 123456789012345678901234567890
reals: {a: .5, b: 5., c: -1_0.2_5, d: 6.02e+23, e: .inf, f: -.INF, g: .NaN, h: 1.2.3, i: inf, j: nan, k: .}
tagged: {a: !!str 12, b: !!float "2", c: !!bool "no"}
on: a key stays as it is written
date: 2026-01-31
folded: >
  one
  line
literal: |-
  two
  lines
escapes: "tab\t\u4e2d \"q\""
...

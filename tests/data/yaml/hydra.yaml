model:
  _target_: src.Net
  lr: 1.0e-05
  sizes:
  - 64
  - 32
  dropout: 0.0
  scheduler: null
paths:
  log_dir: ${paths.root}/logs
  root: ${oc.env:ROOT,.}
  ckpt: ???
callbacks:
- monitor: val/acc
  verbose: false
strings:
  version: '1.10'
  tiny: '1e-3'
  answer: 'no'
  long: word word word word word word word word word word word word word word word
    word word word word word word word word word word word word word word word é

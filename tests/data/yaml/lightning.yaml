args: !!python/object:argparse.Namespace
  amp: true
  batch: 32
  betas: &id001 !!python/tuple
  - 0.9
  - 0.999
betas: *id001
data_dir: !!python/object/apply:pathlib.PurePosixPath
- /
- data
- mnist
decay: !!python/object/apply:numpy._core.multiarray.scalar
- !!python/object/apply:numpy.dtype
  args:
  - f8
  - false
  - true
  state: !!python/tuple
  - 3
  - <
  - null
  - null
  - null
  - -1
  - -1
  - 0
- !!binary |
  exSuR+F6hD8=
epochs: !!python/object/apply:numpy._core.multiarray.scalar
- !!python/object/apply:numpy.dtype
  args:
  - i8
  - false
  - true
  state: !!python/tuple
  - 3
  - <
  - null
  - null
  - null
  - -1
  - -1
  - 0
- !!binary |
  /f////////8=
flip: !!python/object/apply:numpy._core.multiarray.scalar
- !!python/object/apply:numpy.dtype
  args:
  - b1
  - false
  - true
  state: !!python/tuple
  - 3
  - '|'
  - null
  - null
  - null
  - -1
  - -1
  - 0
- !!binary |
  AQ==
half: !!python/object/apply:numpy._core.multiarray.scalar
- !!python/object/apply:numpy.dtype
  args:
  - f4
  - false
  - true
  state: !!python/tuple
  - 3
  - <
  - null
  - null
  - null
  - -1
  - -1
  - 0
- !!binary |
  AAAAPw==
mode: !!python/object/apply:__main__.Mode
- fast
net: !!python/object/new:__main__.AttributeDict
  dictitems:
    depth: 4
optimizer: !!python/name:collections.Counter ''
weights: !!python/object/apply:collections.OrderedDict
- - - b
    - 1
  - - a
    - 2.5

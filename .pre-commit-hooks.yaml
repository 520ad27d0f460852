- id: warplint
  name: warplint
  description: Finds CUDA code that wastes the GPU.
  entry: warplint
  language: python
  files: \.(cu|cuh|hip|cl|c|cc|cpp|cxx|py|h|hh|hpp|hxx|inl|inc|ipp|tpp)$
  # warplint spreads the files over the cores itself, and lets a launch in one inform a kernel in another.
  require_serial: true
- id: warplint-system
  name: warplint
  description: Finds CUDA code that wastes the GPU, with the warplint that is on the path.
  entry: warplint
  language: system
  files: \.(cu|cuh|hip|cl|c|cc|cpp|cxx|py|h|hh|hpp|hxx|inl|inc|ipp|tpp)$
  require_serial: true

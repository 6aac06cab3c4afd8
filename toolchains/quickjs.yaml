# The compiler must run without Node, since the Python wheel embeds it in this engine.
packages:
  - quickjs
pins:
  - _openmp_mutex=4.5=20_gnu
  - libgcc=16.2.0=ha9f2e26_7
  - libgomp=16.2.0=he0feb66_7
  - quickjs=2025.09.13=h280c20c_1

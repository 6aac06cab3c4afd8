# For the release tests.
packages:
  - nodejs=22
pins:
  - _openmp_mutex=4.5=20_gnu
  - ca-certificates=2026.10.18=hbd8a1cb_0
  - icu=78.3=py310h44b86e0_2
  - libgcc=16.2.0=ha9f2e26_7
  - libgomp=16.2.0=he0feb66_7
  - libstdcxx=16.2.0=h934c35e_7
  - libuv=1.52.1=h280c20c_1
  - libzlib=1.3.2=h25fd6f3_3
  - nodejs=22.22.3=h273caaf_0
  - openssl=3.6.5=h781a0a9_0

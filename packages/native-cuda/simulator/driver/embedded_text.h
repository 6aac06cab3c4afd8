#pragma once

// Declares `name` as the text of a file, so that the built simulator depends on no source folder.
#define SIMULATOR_EMBED_TEXT(name, file)                                              \
  asm(".pushsection .rodata\n" #name ": .incbin \"" file "\"\n.byte 0\n.popsection"); \
  extern "C" __attribute__((visibility("hidden"))) const char name[]

#include "spin.h"

SPINNER(load_fixture)
SPINNER(parse_input)
SPINNER(emit_output)

int main() {
  whyslow_phase("load");
  load_fixture(100'000);
  whyslow_begin();
  whyslow_phase("parse");
  parse_input(80'000);
  whyslow_phase("emit");
  emit_output(80'000);
  whyslow_end(40);
  load_fixture(100'000);
}

// A program that uses mcpline and neighbour.rs. It exits with 0 if both work.
#include <mcpline.h>

int neighbour_catches_a_panic(void);

int main(void) { return !(neighbour_catches_a_panic() && mcpline_version()[1] == '.'); }

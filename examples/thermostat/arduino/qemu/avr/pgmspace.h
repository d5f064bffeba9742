// Arduino's Print reads constant text through these. On Arm, flash is ordinary memory.
#define PGM_P const char *
#define pgm_read_byte(address) (*(const unsigned char *)(address))

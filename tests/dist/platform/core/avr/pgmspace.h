// Arduino's Print was written for the AVR, whose flash is read by instructions of its own.
#define PGM_P const char *
#define pgm_read_byte(address) (*(address))

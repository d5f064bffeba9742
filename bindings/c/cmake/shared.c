// One reference is enough to bring the archive's object, and so every function, into the library.
const char *mcpline_version(void);
const char *(*const anchor)(void) = mcpline_version;

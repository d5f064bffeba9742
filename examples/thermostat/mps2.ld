/* The layout of the other example firmware, and after it the table of C++ constructors. */
INCLUDE ../firmware/link/mps2.ld

SECTIONS {
    .init_array : ALIGN(4) {
        constructors_start = .;
        KEEP(*(SORT(.init_array.*) .init_array))
        constructors_end = .;
    } > FLASH
}

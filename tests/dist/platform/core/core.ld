/* The board's layout, and after it the table of C++ constructors. */
INCLUDE mps2.ld

SECTIONS {
    .init_array : ALIGN(4) {
        constructors_start = .;
        KEEP(*(.init_array))
        constructors_end = .;
    } > FLASH
}

/* QEMU's RISC-V board. It starts in RAM, of which the first part stands in for flash. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x80040000, LENGTH = 16K
}
INCLUDE sections.ld

/* Arm's MPS2 with the AN386 image, a Cortex-M4. It has more memory than is used here. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}
INCLUDE sections.ld

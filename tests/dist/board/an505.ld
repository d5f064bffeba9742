/* Arm's MPS2 with the AN505 image, a Cortex-M33, at its secure addresses. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x38000000, LENGTH = 16K
}
INCLUDE sections.ld

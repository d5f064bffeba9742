@ What Arm's ABI calls __aeabi_memclr(target, size) and __aeabi_memset(target, size, byte), as jumps
@ to memset(target, byte, size). The jumps go through a register to reach any address on a Cortex-M0.

	.section .text.clear_memory,"ax",%progbits
	.p2align 2
	.type clear_memory,%function
	.thumb_func
clear_memory:
	movs r2, r1
	movs r1, #0
	ldr r3, =memset
	bx r3
	.ltorg
	.size clear_memory, . - clear_memory

	.section .text.fill_memory,"ax",%progbits
	.p2align 2
	.type fill_memory,%function
	.thumb_func
fill_memory:
	movs r3, r1
	movs r1, r2
	movs r2, r3
	ldr r3, =memset
	bx r3
	.ltorg
	.size fill_memory, . - fill_memory

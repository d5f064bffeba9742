// FreeRTOS on Arm's MPS2 with the AN386 image, with no heap.
#define configCPU_CLOCK_HZ 25000000
#define configTICK_RATE_HZ 100
#define configTICK_TYPE_WIDTH_IN_BITS TICK_TYPE_WIDTH_32_BITS
#define configMAX_PRIORITIES 2
#define configMAX_SYSCALL_INTERRUPT_PRIORITY 0x20
#define configMINIMAL_STACK_SIZE 64
#define configUSE_PREEMPTION 1
#define configUSE_IDLE_HOOK 1
#define configUSE_TICK_HOOK 0
#define configCHECK_FOR_STACK_OVERFLOW 2
#define configSUPPORT_DYNAMIC_ALLOCATION 0
#define configSUPPORT_STATIC_ALLOCATION 1
#define configKERNEL_PROVIDED_STATIC_MEMORY 1
#define configASSERT(condition) while (!(condition)) {}

/* Works each modelled peripheral once, and then misbehaves as the voltage on PA1 says. It is only for Mino's tests,
   and leaves out what Mino does not check, such as the flash's wait states. */
#include "chip.h"

enum { BUTTON, DIAL, TX, CS = 4, SCK, LED, MOSI, DC = 16, RESET, SDA = 23 };
#if F3 || G4
enum { SCL = 15 };
#else
enum { SCL = 22 };
#endif
enum mode { INPUT_UP, OUTPUT, ALTERNATE, OPEN_DRAIN };
enum { PAGE = 0x08020000 };

volatile enum { STARTING, READY } state;
volatile struct { int16_t below_zero; float half; char word[8]; } typed = {-5, 0.5f, "hello"};
volatile uint32_t milliseconds, held, held_tens, updates_tens, presses, tenth_volts, boots, was_bitten, stored;

static char logged[32];
volatile struct { char id[16]; uint32_t ups, downs; const char *name; char *buffer; uint32_t size, written, read, flags; } _SEGGER_RTT;

static void set(int pin, int high) { REG(GPIOA + pin / 16 * 0x400 + BSRR) = 1u << (pin % 16 + (high ? 0 : 16)); }
static int is_down(void) { return !(REG(GPIOA + IDR) & 1); }
static void put(uint32_t address, int place, int bits, uint32_t value) {
    address += place * bits / 32 * 4, place = place * bits % 32;
    REG(address) = (REG(address) & ~(((1u << bits) - 1) << place)) | value << place;
}

static void configure(int pin, enum mode mode, int function) {
    uint32_t port = GPIOA + pin / 16 * 0x400;
    set(pin, pin != DC && pin != RESET);
#if F1
    put(port, pin % 16, 4, (const uint8_t[]){0x8, 0x3, 0xB, 0xF}[mode]);
#else
    put(port + 0x04, pin % 16, 1, mode == OPEN_DRAIN);
    put(port + 0x0C, pin % 16, 2, mode == INPUT_UP);
    put(port + 0x20, pin % 16, 4, function);
    put(port, pin % 16, 2, mode == OPEN_DRAIN ? ALTERNATE : mode);
#endif
}

static void delay(uint32_t ms) { for (uint32_t start = milliseconds; milliseconds - start <= ms;) {} }
#define AWAIT(address, bit) while (!(REG(address) >> (bit) & 1))

static void on_systick(void) { milliseconds++, held += is_down(), held_tens = (held + 5) / 10; }
static void on_any_other(void) { for (;;) {} }
static void on_edge(void) { REG(PR) = 1, presses++; }
static void on_update(void) {
    static uint32_t updates;
    REG(TIM + 0x10) = 0, updates += is_down(), updates_tens = (updates + 5) / 10;
}

static void start_clocks(void) {
    REG(RCC) |= 1 << 16;
    AWAIT(RCC, 17);
    SET_UP_PLL;
    REG(RCC) |= 1 << 24;
    AWAIT(RCC, 25);
    REG(RCC + CFGR) |= SW_PLL;
    for (const uint8_t *offset = (const uint8_t[]){ENABLES, 0}; *offset; offset++) REG(RCC + *offset) = ~0u;
    REG(0xE000E014) = MHZ * 1000 - 1, REG(0xE000E018) = 0, REG(0xE000E010) = 7;
}

static void say(const char *text) {
#if CLASSIC
    REG(USART + 0x08) = MHZ * 1000000 / 115200, REG(USART + 0x0C) = 1 << 13 | 1 << 3;
    for (; *text; REG(USART + 0x04) = *text++) AWAIT(USART, 7);
#else
    REG(USART + 0x0C) = MHZ * 1000000 / 115200, REG(USART) = 1 << 3 | 1;
    for (; *text; REG(USART + 0x28) = *text++) AWAIT(USART + 0x1C, 7);
#endif
}

static void say_by_rtt(const char *text) {
    _SEGGER_RTT.ups = 1, _SEGGER_RTT.buffer = logged, _SEGGER_RTT.size = sizeof logged;
    for (int i = 10; i--;) _SEGGER_RTT.id[i] = "SEGGER RTT"[i];
    for (; *text; _SEGGER_RTT.written++) logged[_SEGGER_RTT.written] = *text++;
}

#if H7
enum { SPI_DATA = SPI + 0x20 };
static void open_spi(int length, int by_dma) {
    REG(SPI) = 1 << 12, REG(SPI + 0x18) = ~0u, REG(SPI + 0x04) = length, REG(SPI + 0x08) = 2 << 28 | by_dma << 15 | 7;
    REG(SPI + 0x0C) = 1 << 26 | 1 << 22 | 1 << 17, REG(SPI) |= 1, REG(SPI) |= 1 << 9;
}
static void await_room(void) { AWAIT(SPI + 0x14, 1); }
static void await_end(void) { AWAIT(SPI + 0x14, 3); }
#else
enum { SPI_DATA = SPI + 0x0C };
static void open_spi(int length, int by_dma) { REG(SPI + 0x04) = by_dma << 1, REG(SPI) = 0x354; }
static void await_room(void) { AWAIT(SPI + 0x08, 1); }
static void await_end(void) { while ((REG(SPI + 0x08) & 0x1882) != 2) {} }
#endif

static void send_by_dma(const uint8_t *bytes, int length) {
#if STREAMS
#if H7
    uint32_t dma = 0x40020000, stream = dma + 0x10 + 3 * 0x18, channel = 0;
    REG(DMAMUX + 3 * 4) = 38;
#else
    uint32_t dma = 0x40026400, stream = dma + 0x10 + 3 * 0x18, channel = 3;
#endif
    REG(dma + 0x08) = ~0u, REG(stream + 4) = length, REG(stream + 8) = SPI_DATA, REG(stream + 12) = (uint32_t)bytes;
    REG(stream) = channel << 25 | 1 << 10 | 1 << 6 | 1;
    AWAIT(dma, 27);
#else
    uint32_t dma = 0x40020000, third = dma + 0x08 + 2 * 0x14;
#if G0
    REG(DMAMUX + 2 * 4) = 17;
#elif G4
    REG(DMAMUX + 2 * 4) = 11;
#elif L0 || L4
    REG(dma + 0xA8) = 1 << 8;
#endif
    REG(third) = 0, REG(dma + 4) = ~0u, REG(third + 4) = length, REG(third + 8) = SPI_DATA, REG(third + 12) = (uint32_t)bytes;
    REG(third) = 1 << 7 | 1 << 4 | 1;
    AWAIT(dma, 9);
#endif
}

static void send(int is_data, const void *bytes, int length) {
    set(DC, is_data), set(CS, 0), open_spi(length, length > 4);
    if (length > 4) send_by_dma(bytes, length);
    for (int i = 0; length <= 4 && i < length; i++) await_room(), BYTE(SPI_DATA) = ((const uint8_t *)bytes)[i];
    await_end(), set(CS, 1);
}

static void command(uint8_t code, const char *parameters, int length) {
    send(0, &code, 1);
    if (length) send(1, parameters, length);
}

static void fill(uint16_t colour) {
    static uint8_t row[256];
    for (int i = 0; i < 256; i += 2) row[i] = colour >> 8, row[i + 1] = colour;
    command(0x2A, "\0\0\0\177", 4), command(0x2B, "\0\0\0\237", 4), command(0x2C, 0, 0);
    for (int y = 0; y < 160; y++) send(1, row, 256); /* the line of every pixel */
}

/* Writes to the EEPROM, and then reads a byte if asked to. */
static uint32_t talk(const char *bytes, int length, int reads) {
#if CLASSIC
    REG(I2C + 0x1C) = MHZ * 5, REG(I2C) = 1;
    for (int is_reading = 0; is_reading <= reads; is_reading++) {
        REG(I2C) |= 1 << 8;
        AWAIT(I2C + 0x14, 0);
        REG(I2C + 0x10) = 0xA0 | is_reading;
        AWAIT(I2C + 0x14, 1);
        (void)REG(I2C + 0x18);
        for (; length; length--) { REG(I2C + 0x10) = *bytes++; AWAIT(I2C + 0x14, 2); }
    }
    REG(I2C) |= 1 << 9;
    if (reads) AWAIT(I2C + 0x14, 6);
    return REG(I2C + 0x10);
#else
    REG(I2C + 0x10) = 0xB0420F13, REG(I2C) = 1, REG(I2C + 0x04) = !reads << 25 | length << 16 | 1 << 13 | 0xA0;
    for (; length; length--, REG(I2C + 0x28) = *bytes++) AWAIT(I2C + 0x18, 1);
    if (reads) { AWAIT(I2C + 0x18, 6); REG(I2C + 0x04) = 1 << 25 | 1 << 16 | 1 << 13 | 1 << 10 | 0xA0; }
    AWAIT(I2C + 0x18, 5);
    return REG(I2C + 0x1C) = 1 << 5, REG(I2C + 0x24);
#endif
}

static uint32_t measure(void) {
#if F1 || F4 || F7
    REG(ADC + 0x34) = CHANNEL, REG(ADC + 0x08) = 1;
#if F1
    REG(ADC + 0x08) = 1;
#else
    REG(ADC + 0x08) = 1 << 30 | 1;
#endif
    AWAIT(ADC, 1);
    return REG(ADC + 0x4C);
#else
    REG(ADC + 0x08) = 1 << 28 | 1;
    AWAIT(ADC, 0);
#if M0
    REG(ADC + 0x28) = 1 << CHANNEL;
#else
    REG(ADC + 0x30) = CHANNEL << 6;
#endif
    REG(ADC + 0x08) |= 4;
    AWAIT(ADC, 2);
    return REG(ADC + 0x40);
#endif
}

static void count_boot(void) {
    uint32_t count = (REG(PAGE) & 0xFF) % 0xFF + 1;
#if L0
    REG(FLASH + 0x0C) = 0x89ABCDEF, REG(FLASH + 0x0C) = 0x02030405, REG(FLASH + 0x10) = 0x8C9DAEBF, REG(FLASH + 0x10) = 0x13141516;
    REG(FLASH + 0x04) = 1 << 9 | 1 << 3, REG(PAGE) = 0, REG(FLASH + 0x04) = 0, REG(PAGE) = count, REG(FLASH + 0x04) = 1;
#else
#if F0 || F1 || F3
    enum { KEYR = 0x04, CR = 0x10, ERASE = 2, START = 1 << 6, PG = 1 };
#elif F4
    enum { KEYR = 0x04, CR = 0x10, ERASE = 5 << 3 | 2, START = 1 << 16, PG = 1 };
#elif F7
    enum { KEYR = 0x04, CR = 0x10, ERASE = 4 << 3 | 2, START = 1 << 16, PG = 1 };
#elif H7
    enum { KEYR = 0x04, CR = 0x0C, ERASE = 1 << 8 | 4, START = 1 << 7, PG = 2 };
#else
    enum { KEYR = 0x08, CR = 0x14, ERASE = 64 << 3 | 2, START = 1 << 16, PG = 1 };
#endif
    REG(FLASH + KEYR) = 0x45670123, REG(FLASH + KEYR) = 0xCDEF89AB, REG(FLASH + CR) = ERASE;
#if F0 || F1 || F3
    REG(FLASH + 0x14) = PAGE;
#endif
    REG(FLASH + CR) = ERASE | START, REG(FLASH + CR) = PG, *(volatile uint16_t *)PAGE = count, REG(FLASH + CR) = 0;
#endif
    boots = REG(PAGE) & 0xFF;
}

#if F1
enum { PWR = 0x40007000, SCR = 0xE000ED10, TOUCH_CS = 24, TIM1 = 0x40012C00 };
volatile uint32_t woken, was_in_standby, touch_x, turns;

static void sleep_deeply(uint32_t mode) {
    REG(PWR) = mode, REG(PWR + 4) = 1 << 8, REG(SCR) = 4;
    __asm volatile("wfi");
    REG(SCR) = 0, start_clocks(), woken++, delay(1000);
}

static uint8_t exchange(uint8_t byte) {
    BYTE(SPI_DATA) = byte;
    AWAIT(SPI + 0x08, 0);
    return BYTE(SPI_DATA);
}

/* An XPT2046 on the display's bus, and an encoder on the first two channels of TIM1. */
static void read_parts(void) {
    configure(TOUCH_CS, OUTPUT, 0), configure(LED, INPUT_UP, 0), configure(8, INPUT_UP, 0), configure(9, INPUT_UP, 0);
    REG(TIM1 + 0x18) = 0x0101, REG(TIM1 + 0x08) = 3, REG(TIM1) = 1;
    for (REG(SPI) = 0x374, REG(SPI + 0x04) = 0, (void)BYTE(SPI_DATA);; delay(10)) {
        set(TOUCH_CS, 0), exchange(0xD0);
        uint32_t high = exchange(0);
        touch_x = (high << 8 | exchange(0)) >> 3, set(TOUCH_CS, 1), turns = REG(TIM1 + 0x24);
    }
}
#endif

static void Error_Handler(void) { for (;;) {} }

static void misbehave(void) {
    switch (tenth_volts) {
    case 20: REG(IWDG) = 0xCCCC, delay(2000); break;
    case 21: REG(0x31000000) = 1; break; /* the line of the hard fault */
    case 22: AWAIT(0x40005C44, 15); break; /* the line that polls USB */
    case 23: REG(RCC + (const uint8_t[]){ENABLES}[1]) = 0, await_room(); break;
    case 24: Error_Handler(); break;
    case 25: fill(0xF800), delay(10000); break;
    case 26: __builtin_trap(); /* the line of the undefined instruction */
    case 27: __asm volatile("cpsid i"); for (;;) {}
    case 28: REG(0xE000ED04) = 1 << 28; break; /* PendSV */
    case 29: __asm volatile("cpsid i"); REG(0xE000ED0C) = 0x05FA0004; for (;;) {}
    case 19: ((void (*)(void))0x40010801)(); break;
#if F1
    case 30: sleep_deeply(0); break;
    case 31: if (!was_in_standby) sleep_deeply(2); break;
    case 32: read_parts();
#endif
    }
}

int main(void) {
    was_bitten = REG(RCC + CSR) >> IWDGRSTF & 1;
    start_clocks(), count_boot();
#if F1
    was_in_standby = REG(PWR + 4) >> 1 & 1;
#endif
    configure(BUTTON, INPUT_UP, 0), configure(CS, OUTPUT, 0), configure(DC, OUTPUT, 0), configure(RESET, OUTPUT, 0);
    configure(SCK, ALTERNATE, AF_SPI), configure(MOSI, ALTERNATE, AF_SPI), configure(TX, ALTERNATE, AF_USART);
    configure(SCL, OPEN_DRAIN, AF_I2C), configure(SDA, OPEN_DRAIN, AF_I2C), configure(LED, ALTERNATE, AF_TIM);
    REG(FTSR) = 1, REG(IMR) = 1, REG(0xE000E100) = 1 << EXTI_IRQ | 1 << TIM_IRQ;
    REG(TIM + 0x28) = MHZ - 1, REG(TIM + 0x2C) = 1999, REG(TIM + 0x34) = 500, REG(TIM + 0x18) = 0x60, REG(TIM + 0x20) = 1;
    REG(TIM + 0x14) = 1, REG(TIM + 0x0C) = 1, REG(TIM) = 1;
    say("started\r\n"), say_by_rtt("set up\n");
    talk("\0\7\52", 3, 0), delay(10), stored = talk("\0\7", 2, 1);
    set(RESET, 1), delay(120), command(0x11, 0, 0), delay(120), command(0x3A, "\5", 1), fill(0x001F), command(0x29, 0, 0);
    for (state = READY;; delay(10)) {
        tenth_volts = (measure() * 33 + ADC_TOP / 2) / ADC_TOP;
        if (!was_bitten) misbehave();
    }
}

extern uint32_t data_load[], data_start[], data_end[], bss_end[], stack_top[];

void on_reset(void) {
    for (volatile uint32_t *from = data_load, *to = data_start; to < bss_end; to++) *to = to < data_end ? *from++ : 0;
    main();
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {
    stack_top, on_reset, [14] = on_any_other, on_systick, [16 + EXTI_IRQ] = on_edge, [16 + TIM_IRQ] = on_update,
};

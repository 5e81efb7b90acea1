/* STM32F072RB */
MEMORY
{
  FLASH : ORIGIN = 0x08000000, LENGTH = 128K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

/* The linker's hash of the whole ELF file, kept in flash so that the board can say which build it runs. */
SECTIONS
{
  .note.gnu.build-id : ALIGN(4)
  {
    BUILD_ID = . + 16; /* past the note's header */
    KEEP(*(.note.gnu.build-id))
  } > FLASH
} INSERT AFTER .rodata;

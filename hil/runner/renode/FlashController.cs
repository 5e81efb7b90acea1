namespace Antmicro.Renode.Peripherals.Mino
{
    // Unlocking and erasing, for a probe's flash algorithm (RM0091, chapter 3). The chip starts blank.
    // Programming is a plain write to memory here, so it succeeds even without an unlock or an erase.
    public class FlashController : IDoubleWordPeripheral, IKnownSize
    {
        public FlashController(MappedMemory flash)
        {
            this.flash = flash;
            flash.SetRange(0, flash.Size, 0xFF);
            Reset();
        }

        public long Size => 0x400;

        public void Reset() => (access, lastKey, status, control, address) = (0, 0, 0, LOCK, 0);

        public uint ReadDoubleWord(long offset) => offset switch
        {
            ACR => access,
            SR => status,
            CR => control,
            OBR => 0xFFFFFF00, // No read protection, and the watchdog starts in software.
            WRPR => 0xFFFFFFFF,
            _ => 0,
        };

        public void WriteDoubleWord(long offset, uint value)
        {
            switch(offset)
            {
            case ACR:
                access = value;
                break;
            case KEYR:
                control &= (lastKey, value) == (0x45670123, 0xCDEF89AB) ? ~LOCK : ~0u;
                lastKey = value;
                break;
            case SR:
                status &= ~value;
                break;
            case AR:
                address = value;
                break;
            case CR when (control & LOCK) == 0:
                control = value & ~STRT;
                if((value & STRT) != 0)
                {
                    Erase();
                }
                break;
            }
        }

        private void Erase()
        {
            if((control & MER) != 0)
            {
                flash.SetRange(0, flash.Size, 0xFF);
            }
            if((control & PER) != 0)
            {
                flash.SetRange(address % flash.Size / PageSize * PageSize, PageSize, 0xFF);
            }
            status |= EOP;
        }

        private readonly MappedMemory flash;
        private uint access, lastKey, status, control, address;

        private const long ACR = 0x00, KEYR = 0x04, SR = 0x0C, CR = 0x10, AR = 0x14, OBR = 0x1C, WRPR = 0x20;
        private const uint PER = 1 << 1, MER = 1 << 2, STRT = 1 << 6, LOCK = 1 << 7, EOP = 1 << 5;
        private const long PageSize = 2048;
    }
}

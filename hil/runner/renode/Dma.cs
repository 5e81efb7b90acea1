namespace Antmicro.Renode.Peripherals.Mino
{
    // Channel 5 of the DMA controller, feeding SPI2 with bytes from memory (RM0091, chapter 10).
    //
    // A transfer takes its time on the wire, unless the firmware asks how far it has got: then it ends at once.
    // So waiting costs no instructions, but firmware that does not wait, and moves a pin or reuses the buffer,
    // spoils the picture as it would on the board.
    public class Dma : IDoubleWordPeripheral, IKnownSize
    {
        public Dma(IMachine machine, Spi spi)
        {
            bus = machine.SystemBus;
            this.spi = spi;
            timer = new LimitTimer(machine.ClockSource, 1_000_000, this, "wire", workMode: WorkMode.OneShot, eventEnabled: true);
            timer.LimitReached += Complete;
        }

        public long Size => 0x400;

        public void Reset()
        {
            timer.Reset();
            (control, count, destination, source) = (0, 0, 0, 0);
        }

        public uint ReadDoubleWord(long offset)
        {
            Complete();
            return offset switch { CCR5 => control, CNDTR5 => count, CPAR5 => destination, CMAR5 => source, _ => 0 };
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            switch(offset)
            {
            case CCR5:
                control = value;
                if(IsSending)
                {
                    timer.Value = count * 8_000_000UL / spi.Hz + 1;
                    timer.Enabled = true;
                }
                break;
            case CNDTR5 when (control & EN) == 0:
                count = value & 0xFFFF;
                break;
            case CPAR5 when (control & EN) == 0:
                destination = value;
                break;
            case CMAR5 when (control & EN) == 0:
                source = value;
                break;
            }
        }

        private bool IsSending => count > 0 && (control & ~PL) == (EN | DIR | MINC) && destination == Spi2Data && spi.RequestsDma;

        private void Complete()
        {
            if(IsSending)
            {
                Array.ForEach(bus.ReadBytes(source, (int)count), spi.Send);
                count = 0;
            }
        }

        private readonly IBusController bus;
        private readonly Spi spi;
        private readonly LimitTimer timer;
        private uint control, count, destination, source;

        private const long CCR5 = 0x58, CNDTR5 = 0x5C, CPAR5 = 0x60, CMAR5 = 0x64;
        private const uint EN = 1, DIR = 1 << 4, MINC = 1 << 7, PL = 3 << 12;
        private const uint Spi2Data = 0x4000380C;
    }
}

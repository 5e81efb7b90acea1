namespace Mino.Stm32
{
    // Writes what an STM32F072 executes to a file, for the runner to put a time to. A record is four little-endian
    // words: a kind, and its three arguments. The runner's cycles/trace.rs says what each means.
    //
    // Given the address of the link's marks, it traces only while they say that the firmware is on the clock.
    public class Tracer
    {
        public Tracer(Chip chip) => (this.chip, core) = (chip, chip.Processor.Core);

        public bool IsOn => file != null;

        public void Reset()
        {
            Restart();
            Write(Kind.Reset);
        }

        // Closes the file so far, and goes on in this one if there is one.
        public void WriteTo(string path, uint marks)
        {
            var wasOn = IsOn;
            file?.Dispose();
            file = path == "" ? null : new BinaryWriter(new FileStream(path, FileMode.Open, FileAccess.Write, FileShare.ReadWrite | FileShare.Delete, 1 << 16));
            if(IsOn != wasOn)
            {
                this.marks = marks;
                Restart();
                chip.BetweenInstructions(SetHooks);
            }
        }

        // Grounds a pin after a while. With no pin, what has been sent by then is the answer.
        public void Press(int pin, double nanos) => new Alarm(chip.Clock, () =>
        {
            Sleep(asleepSince != null);
            Write(pin == Pins.None ? Kind.Answered : Kind.Edge);
            chip.Pins.Ground(pin, true);
        }).After(nanos);

        // The runner times the wires itself, so a loop that waits for one is to go round once.
        public void AwaitWires(uint address)
        {
            while(chip.Bus.BlockAt(address) is Spi or I2c or Dma && Array.Exists(chip.Blocks, block => block is Spi or I2c && block.IsBusy) && !chip.IsResetting)
            {
                chip.Processor.Stall(chip.Clock.Next - chip.Clock.Now);
            }
        }

        public void Sleep(bool isAsleep)
        {
            if(asleepSince is double since)
            {
                WriteIfCounting(Kind.Slept, (uint)((chip.Clock.Now - since) / 1000));
            }
            asleepSince = isAsleep ? chip.Clock.Now : null;
        }

        private void SetHooks()
        {
            core.SetHookAtBlockEnd(IsOn ? EndBlock : null);
            core.SetHookAtMemoryAccess(IsOn ? Access : null);
            // These cannot be taken off again.
            if(!hasTraced)
            {
                hasTraced = true;
                core.AddHookAtInterruptBegin(_ => WriteIfCounting(Kind.Enter));
                core.AddHookAtInterruptEnd(_ => WriteIfCounting(Kind.Leave));
            }
        }

        private void Restart()
        {
            (isCounting, isRunning, isAside, hasSettings, asleepSince) = (false, marks == 0, false, false, null);
            Array.Clear(knownPages);
        }

        private void EndBlock(ulong pc, uint instructions)
        {
            if(isCounting && instructions > 0)
            {
                WriteCode((uint)pc, (uint)pc + 4 * instructions);
                Write(Kind.Block, (uint)pc, instructions);
            }
            isCounting = isRunning && !isAside;
            if(isCounting && !hasSettings)
            {
                hasSettings = true;
                Array.ForEach(Settings, address => Write(Kind.Setting, address, chip.Bus.Read(address, 4)));
            }
        }

        private void WriteCode(uint start, uint end)
        {
            for(var page = start & ~(PageSize - 1); page < end; page += PageSize)
            {
                ref var known = ref knownPages[page / PageSize % knownPages.Length];
                if(known != page + 1)
                {
                    known = page + 1;
                    for(var at = page; at < page + PageSize; at += 4)
                    {
                        Write(Kind.Code, at, chip.Bus.Read(at, 4));
                    }
                }
            }
        }

        private void Access(ulong pc, MemoryOperation operation, ulong address, ulong physical, uint width, ulong value)
        {
            var isWrite = operation is MemoryOperation.MemoryWrite or MemoryOperation.MemoryIOWrite;
            if(address >> 29 == 1)
            {
                if(isWrite && address - marks < MarksSize)
                {
                    Mark(address - marks, (uint)value);
                }
            }
            else if(isCounting && operation != MemoryOperation.InsnFetch)
            {
                Write(isWrite ? Kind.Write : Kind.Read, (uint)pc, (uint)address, (uint)value);
            }
            else if(address == Spi2Status)
            {
                Write(Kind.Drained);
            }
        }

        // The words of mino-link's marks.rs.
        private void Mark(ulong offset, uint value)
        {
            switch(offset / 4)
            {
            case 0:
                isRunning = value != 0;
                break;
            case 1:
                isAside = value != 0;
                break;
            default:
                // Start-up code clears them.
                if(value != 0)
                {
                    Write(Kind.Reached + (int)(offset / 4 - 2), value - 1);
                }
                break;
            }
        }

        private void WriteIfCounting(Kind kind, uint argument = 0)
        {
            if(isCounting)
            {
                Write(kind, argument);
            }
        }

        private void Write(Kind kind, uint first = 0, uint second = 0, uint third = 0)
        {
            file?.Write((ulong)first << 32 | (uint)kind);
            file?.Write((ulong)third << 32 | second);
        }

        private enum Kind { Reset, Code, Setting, Block, Read, Write, Enter, Leave, Slept, Edge, Reached, Pressed, Answered, Drained }

        private readonly Chip chip;
        private readonly Core core;
        // Each holds one more than the address of a page of code that the file has.
        private readonly uint[] knownPages = new uint[1024];
        private BinaryWriter file;
        private uint marks;
        private bool hasTraced, isCounting, isRunning, isAside, hasSettings;
        private double? asleepSince;

        private const uint PageSize = 128, MarksSize = 20, Spi2Status = 0x40003808;
        // FLASH_ACR, RCC_CFGR, RCC_CFGR2, RCC_CFGR3, SPI2_CR1, DMA_CPAR5, I2C1_CR1 and I2C1_TIMINGR.
        private static readonly uint[] Settings = { 0x40022000, 0x40021004, 0x4002102C, 0x40021030, 0x40003800, 0x40020060, 0x40005400, 0x40005410 };
    }
}

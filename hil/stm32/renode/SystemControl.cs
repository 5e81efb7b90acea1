namespace Mino.Stm32
{
    // The core's own peripherals. SysTick and the cycle counter follow the clock tree, and
    // what is written to the ITM's first port goes to the log.
    public class SystemControl
    {
        public SystemControl(Chip chip)
        {
            (this.chip, nvic, settings) = (chip, chip.Processor.Nvic, chip.Processor.Settings);
            (ticks, cycles) = (new Ticker(chip.Clock), new Ticker(chip.Clock));
            wrap = new Alarm(chip.Clock, () =>
            {
                hasWrapped = true;
                if((control & TickInterrupt) != 0)
                {
                    nvic.Pend(Nvic.SysTick);
                    chip.Processor.IsDisturbed = true;
                }
                CountDownFrom(0, zeroAt);
            });
        }

        public void Reset()
        {
            (control, reload, hasWrapped) = (0, 0, false);
            others.Clear();
            Reclock(0);
            ticks.Restart();
            cycles.Restart();
            CountDownFrom(0, 0);
        }

        public void Reclock(double hz)
        {
            coreHz = hz;
            ticks.SetRate((control & Enable) == 0 ? 0 : (control & CoreClock) != 0 ? hz : hz / 8);
            cycles.SetRate((others.GetValueOrDefault(DwtControl) & 1) * hz);
            CountDownFrom(Current, ticks.Count);
        }

        public uint Read(uint address)
        {
            switch(address)
            {
            case SysTickControl:
                var status = control | (hasWrapped ? CountFlag : 0);
                (hasWrapped, chip.Host.HasWaited) = (false, true);
                return status;
            case SysTickReload:
                return reload;
            case SysTickValue:
                chip.Processor.ReadHoldsUntil(ticks.TimeOf(ticks.Count + 1));
                return Current;
            case CycleCount:
                chip.Processor.ReadHoldsUntil(cycles.TimeOf(cycles.Count + 1));
                return (uint)cycles.Count;
            case CpuId:
                // Renode gives an M0+ that of an M3.
                return chip.Family is "g0" or "l0" ? 0x410C_C601 : settings.ReadDoubleWord(address - NvicStart, false);
            case Start or ItmEnable or ItmControl:
                return 1;
            default:
                return IsNvic(address) ? nvic.Read(address - NvicStart) ?? settings.ReadDoubleWord(address - NvicStart, false) : others.GetValueOrDefault(address);
            }
        }

        public void Write(uint address, uint value, int size)
        {
            if(address == Start)
            {
                Array.ForEach(BitConverter.GetBytes(value)[..size], chip.Host.Log);
                return;
            }
            (address, value) = (address & ~3u, size == 4 ? value : Bus.Merged(Read(address & ~3u), address, value, size));
            switch(address)
            {
            case SysTickControl:
                control = value & 7;
                Reclock(coreHz);
                break;
            case SysTickReload:
                var current = Current;
                reload = value & 0xFF_FFFF;
                CountDownFrom(current, ticks.Count);
                break;
            case SysTickValue:
                hasWrapped = false;
                CountDownFrom(0, ticks.Count);
                break;
            case CycleCount:
                cycles.Restart(value);
                break;
            case ResetControl when (value & 0xFFFF_0004) == 0x05FA_0004:
                chip.RequestReset(ResetCause.Software);
                break;
            case var _ when IsNvic(address):
                if(!nvic.Write(address - NvicStart, value))
                {
                    settings.WriteDoubleWord(address - NvicStart, value, false);
                }
                break;
            default:
                others[address] = value;
                Reclock(coreHz);
                break;
            }
        }

        public const uint Start = 0xE000_0000, NvicStart = 0xE000_E000;

        // The registers of the debugger and the caches only remember.
        private static bool IsNvic(uint address) =>
            (address - NvicStart) is >= 0x100 and < 0xD78 or >= 0xD88 and < 0xDF0 or >= 0xF00 and < 0xF50 or 4;

        private uint Current => (uint)(zeroAt - ticks.Count is var left && left > most ? 0 : Math.Max(left, 0));

        // From 0, the next tick loads the reload value.
        private void CountDownFrom(uint value, long count)
        {
            (most, zeroAt) = value > 0 ? (value, count + value) : (reload, count + reload + 1);
            wrap.At(most == 0 ? Clock.Never : ticks.TimeOf(zeroAt));
        }

        private readonly Chip chip;
        private readonly Nvic nvic;
        private readonly NVIC settings;
        private readonly Ticker ticks, cycles;
        private readonly Alarm wrap;
        private readonly Dictionary<uint, uint> others = new();
        private uint control, reload, most;
        private long zeroAt;
        private bool hasWrapped;
        private double coreHz;

        private const uint ItmEnable = 0xE000_0E00, ItmControl = 0xE000_0E80, DwtControl = 0xE000_1000, CycleCount = 0xE000_1004;
        private const uint SysTickControl = 0xE000_E010, SysTickReload = 0xE000_E014, SysTickValue = 0xE000_E018, CpuId = 0xE000_ED00, ResetControl = 0xE000_ED0C;
        private const uint Enable = 1, TickInterrupt = 2, CoreClock = 4, CountFlag = 1 << 16;
    }
}

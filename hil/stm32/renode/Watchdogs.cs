namespace Mino.Stm32
{
    public interface IWatchdog
    {
        bool IsRunning { get; }
    }

    // RM0091, chapter 23. Its window is left out.
    public class IndependentWatchdog : Block, IWatchdog
    {
        public IndependentWatchdog(Chip chip, Facts facts) : base(chip, facts) =>
            bite = new Alarm(clock, () => chip.RequestReset(ResetCause.IndependentWatchdog));

        public override bool IsGated => false;

        public bool IsRunning => bite.IsSet || left != null;

        public override void Reset()
        {
            base.Reset();
            bite.Cancel();
            (this[RLR], this[WINR], isUnlocked, left) = (0xFFF, 0xFFF, false, null);
        }

        // While a debugger has halted the core, if DBGMCU says so.
        public void Freeze(bool isFrozen)
        {
            if(isFrozen && bite.IsSet)
            {
                left = bite.Due - clock.Now;
                bite.Cancel();
            }
            else if(!isFrozen && left is double nanos)
            {
                left = null;
                bite.After(nanos);
            }
        }

        // A loop that feeds it may be skipped, though not for so long that it bites.
        public override bool IsIdle(int offset, uint value)
        {
            chip.Processor.ReadHoldsUntil(clock.Now + Timeout / 8);
            return offset == KR && value == ReloadKey;
        }

        public override void Write(int offset, uint value, int size)
        {
            if(offset == KR)
            {
                isUnlocked = value == UnlockKey;
            }
            else if(isUnlocked && offset != SR)
            {
                this[offset] = value & 0xFFF;
            }
            if(offset == KR ? value == (IsRunning ? ReloadKey : StartKey) : offset == WINR && IsRunning)
            {
                bite.After(Timeout);
            }
        }

        private double Timeout => (this[RLR] + 1) * (4 << (int)Math.Min(this[PR] & 7, 6)) * Clock.Second / chip.Rcc.LsiHz;

        private readonly Alarm bite;
        private double? left;
        private bool isUnlocked;

        private const int KR = 0x00, PR = 0x04, RLR = 0x08, SR = 0x0C, WINR = 0x10;
        private const uint UnlockKey = 0x5555, ReloadKey = 0xAAAA, StartKey = 0xCCCC;
    }

    // RM0091, chapter 24.
    public class WindowWatchdog : Block, IWatchdog
    {
        public WindowWatchdog(Chip chip, Facts facts) : base(chip, facts)
        {
            irq = Irq("GLOBAL");
            tick = new Alarm(clock, () =>
            {
                this[CR]--;
                this[SR] |= Flag(Count == Least, 1);
                Judge();
            });
        }

        public bool IsRunning => Bit(this[CR], 7);

        public override void Reset()
        {
            base.Reset();
            (this[CR], this[CFR]) = (0x7F, 0x7F);
            tick.Cancel();
            irq.Set(false);
        }

        public override void Write(int offset, uint value, int size)
        {
            if(offset == CR && IsRunning && Count > (this[CFR] & 0x7F))
            {
                chip.RequestReset(ResetCause.WindowWatchdog);
            }
            this[offset] = offset == SR ? this[SR] & value : offset == CR ? value & 0xFF | this[CR] & 0x80 : value;
            Judge();
        }

        private uint Count => this[CR] & 0x7F;

        private void Judge()
        {
            irq.Set(Bit(this[SR], 0) && Bit(this[CFR], 9));
            if(IsRunning && Count < Least)
            {
                chip.RequestReset(ResetCause.WindowWatchdog);
            }
            else if(IsRunning && !tick.IsSet)
            {
                tick.After((4096 << (int)(layout.Version == "v1" ? this[CFR] >> 7 & 3 : this[CFR] >> 11 & 7)) * Clock.Second / Hz);
            }
        }

        private readonly Interrupt irq;
        private readonly Alarm tick;

        private const int CR = 0x00, CFR = 0x04, SR = 0x08;
        private const uint Least = 0x40;
    }
}

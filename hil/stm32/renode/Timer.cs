namespace Mino.Stm32
{
    // Any TIM (RM0090, chapters 17 to 20): counting in each direction, compare, PWM, capture, an encoder, and requests
    // to DMA and the ADC. It is brought up to date when it is looked at, and sets an alarm only if something listens.
    // Compare values take effect at once. Breaks, dead time and other slave modes are left out.
    public class Timer : Block
    {
        public Timer(Chip chip, Facts facts) : base(chip, facts)
        {
            most = layout.Variant.Contains("32") ? uint.MaxValue : 0xFFFF;
            hasMainOutput = layout.Variant.Contains("ADV") || layout.Variant.Contains("CMP");
            channels = layout.Variant.Contains("BASIC") ? 0 : layout.Variant.Contains("1CH") ? 1 : layout.Variant.Contains("2CH") ? 2 : 4;
            (updates, compares) = (Irq("UP", "GLOBAL"), Irq("CC", "GLOBAL"));
            requests = new[] { "UP", "CH1", "CH2", "CH3", "CH4" }.Select(Request).ToArray();
            ticker = new Ticker(clock);
            alarm = new Alarm(clock, Refresh);
            chip.Pins.Moved += OnEdge;
        }

        public override bool MayWaitLong => Bit(this[CR1], CEN);

        public override void Reset()
        {
            base.Reset();
            ticker.SetRate(0);
            (this[ARR], top, prescaler, repeats, counted, events, references) = (most, most, 0, 0, ticker.Count, 0, 0);
            driven.Clear();
        }

        public override void Reclock() => Refresh();

        public override void Repin()
        {
            for(var channel = 0; channel < channels; channel++)
            {
                var signal = $"CH{channel + 1}";
                (outputs[channel], complements[channel]) = (chip.Pins.Of(this, signal), chip.Pins.Of(this, signal + "N"));
                inputs[channel] = chip.Pins.Of(this, signal, isInput: true);
                chip.Pins.Captured[inputs[channel]] = true;
            }
            Refresh();
        }

        // Whether it sends TRGO.
        public bool IsMaster => (this[CR2] & 0xF0_0070) != 0;

        // Brings the counter up to now, and then the flags, the pins and the alarm.
        public void Refresh()
        {
            CatchUp();
            ticker.SetRate(Bit(this[CR1], CEN) && !IsEncoder ? Hz / (prescaler + 1) : 0);
            var happened = events;
            events = 0;
            for(var source = 0; source <= channels; source++)
            {
                if(Bit(happened, source) && Bit(this[DIER], 8 + source))
                {
                    requests[source].Channel?.Move();
                }
            }
            if(Bit(happened, 0))
            {
                Listener?.Invoke();
            }
            updates.Set((this[SR] & this[DIER] & 1) != 0);
            compares.Set((this[SR] & this[DIER] & 0x1E) != 0);
            var followed = (this[DIER] | this[DIER] >> 8) & 0x1F | Flag(Listener != null || Bit(this[CR1], OPM), 1) | DrivePins();
            alarm.At(followed == 0 ? Clock.Never : ticker.TimeOf(counted + TicksToNext(followed)));
        }

        public override uint Read(int offset, int size)
        {
            if(offset is CNT or SR or CR1)
            {
                Refresh();
                chip.Processor.ReadHoldsUntil(ticker.TimeOf(counted + (offset == CNT ? 1 : TicksToNext(0x1F))));
            }
            else if(offset is >= CCR and < BDTR && IsInput((offset - CCR) / 4))
            {
                this[SR] &= ~(2u << (offset - CCR) / 4);
                Refresh();
            }
            return this[offset];
        }

        public override bool IsIdle(int offset, uint value) => offset is >= CCR and < BDTR && this[offset] == value;

        public override void Write(int offset, uint value, int size)
        {
            CatchUp();
            switch(offset)
            {
            case SR:
                this[SR] &= value;
                break;
            case EGR:
                Raise(value & 0x1E);
                if(Bit(value, 0))
                {
                    (this[CR1], repeats) = (this[CR1] & ~Flag(IsCentred, 1 << DIR), 0);
                    Renew(isFlagged: !Bit(this[CR1], URS));
                    this[CNT] = Bit(this[CR1], DIR) ? top : 0;
                    ticker.Restart(counted);
                }
                break;
            case DMAR:
                Unmodelled("in DMA bursts");
                break;
            default:
                this[offset] = offset is CNT or ARR or >= CCR and < BDTR ? value & most : offset == PSC ? value & 0xFFFF : value;
                top = Bit(this[CR1], ARPE) ? top : this[ARR];
                if(offset == SMCR && ((value & 7) > 3 || Bit(value, 14)))
                {
                    Unmodelled("as a slave");
                }
                break;
            }
            Refresh();
        }

        // Called at each update.
        public Action Listener;

        private static int[] NoPins() => Enumerable.Repeat(Pins.None, 4).ToArray();

        private bool IsCentred => (this[CR1] & 0x60) != 0;

        private bool IsEncoder => (this[SMCR] & 7) is >= 1 and <= 3;

        private uint ModeByte(int channel) => this[CCMR + channel / 2 * 4] >> channel % 2 * 8 & 0xFF;

        private bool IsInput(int channel) => (ModeByte(channel) & 3) != 0;

        private long TicksToTurn => Math.Max(1, Bit(this[CR1], DIR) ? this[CNT] + (IsCentred ? 0L : 1)
            : (this[CNT] > top ? most : (long)top) - this[CNT] + (IsCentred ? 0 : 1));

        private long TicksToMatch(int channel) => (Bit(this[CR1], DIR) ? -1 : 1) * ((long)this[CCR + 4 * channel] - this[CNT]);

        private long TicksToNext(uint followed)
        {
            var ticks = TicksToTurn;
            for(var channel = 0; channel < channels; channel++)
            {
                ticks = Bit(followed, channel + 1) && TicksToMatch(channel) > 0 ? Math.Min(ticks, TicksToMatch(channel)) : ticks;
            }
            return ticks;
        }

        private void CatchUp()
        {
            for(var turns = 0; counted < ticker.Count && top > 0;)
            {
                var (toTurn, isDown) = (TicksToTurn, Bit(this[CR1], DIR));
                var ticks = Math.Min(ticker.Count - counted, TicksToNext(0x1F));
                counted += ticks;
                this[CNT] = ticks < toTurn ? (uint)(this[CNT] + (isDown ? -ticks : ticks)) : isDown != IsCentred ? top : 0;
                if(ticks == toTurn)
                {
                    Turn();
                    // Further rounds that nobody has looked at change nothing.
                    var round = IsCentred ? 2L * top : top + 1L;
                    counted += ++turns > 2 + this[RCR] ? (ticker.Count - counted) / round * round : 0;
                }
                for(var channel = 0; channel < channels; channel++)
                {
                    if(!IsInput(channel) && this[CCR + 4 * channel] == this[CNT])
                    {
                        Raise(2u << channel);
                        var bit = 1u << channel;
                        references = (ModeByte(channel) >> 4 & 7) switch { 1 => references | bit, 2 => references & ~bit, 3 => references ^ bit, _ => references };
                    }
                }
            }
            counted = ticker.Count;
        }

        private void Turn()
        {
            this[CR1] ^= Flag(IsCentred, 1 << DIR);
            if(repeats-- == 0)
            {
                Renew(isFlagged: true);
                this[CR1] &= ~Flag(Bit(this[CR1], OPM), 1 << CEN);
                // A new prescaler counts from this update, which may lie some way back.
                ticker.SetRateFrom(counted, Bit(this[CR1], CEN) && !IsEncoder ? Hz / (prescaler + 1) : 0);
            }
        }

        private void Renew(bool isFlagged)
        {
            repeats = hasMainOutput ? this[RCR] : 0;
            if(!Bit(this[CR1], UDIS))
            {
                (top, prescaler) = (this[ARR], this[PSC]);
                Raise(Flag(isFlagged, 1));
            }
        }

        private void Raise(uint flags) => (this[SR], events) = (this[SR] | flags, events | flags);

        // Returns the events that a slow wave's edges need an alarm for.
        private uint DrivePins()
        {
            var followed = 0u;
            for(var channel = 0; channel < channels; channel++)
            {
                if(outputs[channel] == Pins.None && complements[channel] == Pins.None || IsInput(channel))
                {
                    continue;
                }
                var (mode, compare, enables) = (ModeByte(channel) >> 4 & 7, this[CCR + 4 * channel], this[CCER] >> 4 * channel);
                var period = IsCentred ? 2.0 * top : top + 1.0;
                var hz = Bit(this[CR1], CEN) && !Bit(this[CR1], OPM) && top > 0 ? Hz / (prescaler + 1) / period / (mode == 3 ? 2 : 1) : 0;
                var share = Math.Min(compare / (IsCentred ? top : period), 1);
                var isWave = hz >= SlowestWaveHz && mode is 3 or 6 or 7;
                var duty = isWave ? mode == 3 ? 0.5 : mode == 6 ? share : 1 - share
                    : (mode >= 6 ? this[CNT] < compare == (mode == 6) : mode >= 4 ? mode == 5 : Bit(references, channel)) ? 1 : 0;
                followed |= Flag(!isWave && (enables & 5) != 0 && mode != 0, 1 | 2u << channel);
                Drive(outputs[channel], Bit(enables, 0), hz, Bit(enables, 1) ? 1 - duty : duty);
                Drive(complements[channel], Bit(enables, 2), hz, Bit(enables, 3) != Bit(enables, 0) ? 1 - duty : duty);
            }
            return followed;
        }

        private void Drive(int pin, bool isEnabled, double hz, double duty)
        {
            isEnabled &= !hasMainOutput || Bit(this[BDTR], MOE);
            if(pin != Pins.None && isEnabled && duty is > 0 and < 1)
            {
                chip.Pins.Wave(pin, hz, duty);
            }
            // On an F1, a pin's other peripherals are not shut out, so a timer that was never used leaves it alone.
            else if(isEnabled || pin != Pins.None && driven.Contains(pin))
            {
                chip.Pins.Drive(pin, isEnabled && duty == 1);
            }
            if(isEnabled)
            {
                driven.Add(pin);
            }
        }

        private void OnEdge(int pin, bool isHigh)
        {
            var input = Bit(this[CR1], CEN) ? Array.IndexOf(inputs, pin, 0, channels) : -1;
            if(input < 0 || !IsInput(input) && !IsInput(input ^ 1) && !IsEncoder)
            {
                return;
            }
            CatchUp();
            chip.Host.Sampled(pin);
            if(IsEncoder && input < 2 && (this[SMCR] & 1u << input) != 0 && inputs[1 - input] != Pins.None)
            {
                var isInverted = Bit(this[CCER], 1) != Bit(this[CCER], 5);
                var isDown = isHigh == chip.Pins.Level(inputs[1 - input]) ^ input == 1 ^ isInverted;
                var turns = this[CNT] == (isDown ? 0 : top);
                (this[CR1], this[CNT]) = (this[CR1] & ~(1u << DIR) | Flag(isDown, 1 << DIR), turns ? isDown ? top : 0 : isDown ? this[CNT] - 1 : this[CNT] + 1);
                Raise(Flag(turns, 1));
            }
            for(var channel = 0; channel < channels; channel++)
            {
                var enables = this[CCER] >> 4 * channel;
                var isItsEdge = (enables & 0xA) == 0xA || isHigh != Bit(enables, 1);
                if((ModeByte(channel) & 3) == (channel == input ? 1 : channel == (input ^ 1) ? 2 : 4) && Bit(enables, 0) && isItsEdge)
                {
                    this[CCR + 4 * channel] = this[CNT];
                    Raise(2u << channel);
                }
            }
            Refresh();
        }

        private readonly uint most;
        private readonly int channels;
        private readonly bool hasMainOutput;
        private readonly Interrupt updates, compares;
        private readonly DmaRequest[] requests;
        private readonly Ticker ticker;
        private readonly Alarm alarm;
        private readonly int[] outputs = NoPins(), complements = NoPins(), inputs = NoPins();
        private readonly HashSet<int> driven = new();
        // The first three are the working copies of ARR, PSC and RCR.
        private uint top, prescaler, repeats, events, references;
        private long counted;

        private const int CR1 = 0x00, CR2 = 0x04, SMCR = 0x08, DIER = 0x0C, SR = 0x10, EGR = 0x14, CCMR = 0x18, CCER = 0x20, CNT = 0x24;
        private const int PSC = 0x28, ARR = 0x2C, RCR = 0x30, CCR = 0x34, BDTR = 0x44, DMAR = 0x4C;
        private const int CEN = 0, UDIS = 1, URS = 2, OPM = 3, DIR = 4, ARPE = 7, MOE = 15;
        // A slower one is a blinking LED, whose every edge is shown.
        private const double SlowestWaveHz = 20;
    }
}

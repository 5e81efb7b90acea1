namespace Mino.Stm32
{
    // The regular sequence of an ADC: once or continuously, by software or a timer, with a reference of 3.3 V.
    // Injected channels, the analogue watchdog and dual modes are left out.
    public abstract class Adc : Block
    {
        protected Adc(Chip chip, Facts facts) : base(chip, facts)
        {
            (irq, request, data) = (Irq("GLOBAL"), Request("ADC"), layout.Offset("dr"));
            conversion = new Alarm(clock, Convert);
            var fields = layout.Fields.Where(field => Regex.IsMatch(field.Name, @"^(smp|sample_time)\d*$"));
            sampleTimes = fields.OrderBy(field => this is ClassicAdc ? -field.Offset : field.Offset).ThenBy(field => field.Shift).ToArray();
        }

        public override bool IsBusy => conversion.IsSet && !plan.IsContinuous;

        public override bool MayWaitLong => triggers.Count > 0;

        public override void Reset()
        {
            base.Reset();
            Halt();
            Update();
        }

        public const int ReferenceMillivolts = 1210;

        protected record Plan(uint[] Channels, double[] Nanos, bool IsContinuous, int PerTrigger, bool UsesDma, bool IsDmaEndless, Func<int, uint> Scale);

        // Reads the configuration, and converts now or at each trigger.
        protected void Begin(bool isTriggered)
        {
            var channels = Sequence().ToArray();
            common ??= chip.Blocks.Where(block => block.Facts.Layout.Kind == "adccommon").MinBy(block => block.Facts.Address - Facts.Address) ?? this;
            var mode = Math.Max(this["ckmode"], common["ckmode"]);
            var hz = mode > 0 || Hz == 0 ? chip.Rcc.Rate(Facts.One("bus")) / (layout["ckmode"] != null ? Factor("ckmode") : 1 << (int)Math.Max(mode, 1) - 1)
                : Hz / common.Factor("adcpre|presc") / Factor("presc") / (chip.Family == "f1" ? chip.Rcc.Factor("adcpre") : 1);
            var bits = (int)(layout["res"]?.Number(this["res"]) ?? (layout["res"] == null ? 12 : 12 - 2 * this["res"]));
            var ratio = this["ovse|rovse"] == 0 ? 1 : chip.Family == "h7" ? this["ovsr"] + 1 : 2u << (int)this["ovsr"];
            var (right, left) = (ratio > 1 ? (int)this["ovss"] : 0, this["align"] == 1 && ratio == 1 ? bits == 6 ? 2 : 16 - bits : (int)this["lshift"]);
            var nanos = channels.Select(channel => Math.Max(ratio * (SampleCycles(channel) + bits + 0.5) * Clock.Second / hz, ShortestNanos));
            var perTrigger = this["discen"] == 1 ? (int)this["discnum"] + 1 : channels.Length;
            var (usesDma, isEndless) = (this["cr2.dma|dmaen|dmngt"] % 2 == 1, layout["dds|dmacfg|dmngt"] == null || this["dds|dmacfg"] == 1 || this["dmngt"] == 3);
            uint Scale(int millivolts) => (uint)Math.Min(Math.Round(millivolts / 3300.0 * ((1 << bits) - 1)), (1 << bits) - 1) * ratio >> right << left;
            (plan, isDmaOver) = (new(channels, nanos.ToArray(), this["cont"] == 1, perTrigger, usesDma, isEndless, Scale), false);
            place = perTrigger < channels.Length ? place % channels.Length : 0;
            StopListening();
            if(isTriggered)
            {
                Listen();
            }
            else
            {
                Trigger();
            }
        }

        protected void Halt()
        {
            conversion.Cancel();
            StopListening();
            place = 0;
        }

        protected abstract IEnumerable<uint> Sequence();

        protected virtual void Started()
        {
        }

        // `isIdle`: nothing more comes without software.
        protected abstract void Converted(bool endsSequence, bool isIdle);

        protected abstract bool MayInterrupt { get; }

        protected abstract void Update();

        protected readonly Interrupt irq;
        protected readonly int data;

        private double SampleCycles(uint channel)
        {
            var index = sampleTimes.Length <= 2 ? this[$"smpsel{channel}"] : channel - Flag(chip.Family == "f3" && this is ModernAdc && channel > 0, 1);
            return index < sampleTimes.Length ? sampleTimes[index].Number(this[sampleTimes[index]]) ?? 1.5 : 1.5;
        }

        // It converts at each update of the chosen timer. Where the data does not name that, it is any that sends TRGO.
        private void Listen()
        {
            var choice = this["extsel"];
            var source = Facts["trigger"].FirstOrDefault(trigger => trigger[0] == $"ADC_EXT_TRG{choice}")?[1] ?? Choice("extsel")
                ?? (chip.Family == "f1" && choice < 6 ? $"TIM{Math.Max(choice, 2) - 1}" : null);
            foreach(var timer in chip.All<Timer>().Where(timer => source == null || source.Split('_')[0] == timer.Name))
            {
                timer.Refresh();
                triggers.Add((timer, () =>
                {
                    if(source != null || timer.IsMaster)
                    {
                        Trigger();
                    }
                }));
                timer.Listener += triggers[^1].Action;
                timer.Refresh();
            }
            if(triggers.Count == 0)
            {
                Unmodelled($"triggered by {source}");
            }
        }

        private void StopListening()
        {
            triggers.ForEach(trigger => trigger.Timer.Listener -= trigger.Action);
            triggers.Clear();
        }

        private void Trigger()
        {
            if(!conversion.IsSet && plan.Channels.Length > 0)
            {
                left = plan.PerTrigger;
                Started();
                conversion.After(plan.Nanos[place]);
            }
        }

        private void Convert()
        {
            var millivolts = Millivolts(plan.Channels[place]);
            scaled = (scaled.Plan, scaled.Millivolts) == ((object)plan, millivolts) ? scaled : (plan, millivolts, plan.Scale(millivolts));
            this[data] = scaled.Value;
            place = (place + 1) % plan.Channels.Length;
            var goesOn = plan.IsContinuous || place > 0 && --left > 0;
            if(goesOn)
            {
                conversion.At(clock.Now + plan.Nanos[place], MayInterrupt ? 0 : request.Leeway(ShortestNanos));
            }
            Converted(place == 0, !goesOn && triggers.Count == 0);
            if(plan.UsesDma && !isDmaOver && request.Channel != null)
            {
                isDmaOver = request.Left == 1 && !plan.IsDmaEndless;
                request.Channel.Move();
            }
            if(isDmaOver && this is ModernAdc)
            {
                Halt();
                Converted(false, true);
            }
            Update();
        }

        private int PinOf(uint channel) =>
            Facts["pin"].FirstOrDefault(fact => fact[0] == $"IN{channel}" || fact[0] == $"INP{channel}") is string[] fact ? Pins.Number(fact[1]) : Pins.None;

        private int Millivolts(uint channel)
        {
            var pin = pins[channel & 31] ??= PinOf(channel);
            if(pin != Pins.None)
            {
                return chip.Host.Millivolts(pin);
            }
            if(channel == chip.Family switch { "l4" => 0, "g0" => 13, "f3" or "g4" => 18, "h7" => 19, _ => 17 })
            {
                return ReferenceMillivolts;
            }
            Unmodelled($"channel {channel}");
            return 0;
        }

        private readonly DmaRequest request;
        private readonly Alarm conversion;
        // For each channel, or for all.
        private readonly Field[] sampleTimes;
        private readonly List<(Timer Timer, Action Action)> triggers = new();
        private readonly int?[] pins = new int?[32];
        // The last result.
        private (object Plan, int Millivolts, uint Value) scaled;
        private Plan plan;
        private int place, left;
        private bool isDmaOver;
        private Block common;

        private const double ShortestNanos = 200;
    }

    // That of the F1, F37x, F4 and F7 (RM0008, chapter 11; RM0090, chapter 13).
    public class ClassicAdc : Adc
    {
        public ClassicAdc(Chip chip, Facts facts) : base(chip, facts) => isF1 = layout["exten"] == null;

        public override uint Read(int offset, int size)
        {
            if(offset == data)
            {
                this[SR] &= ~EOC;
                Update();
            }
            return this[offset];
        }

        public override void Write(int offset, uint value, int size)
        {
            var before = this[offset];
            this[offset] = offset == SR ? before & value : value;
            if(offset == CR2)
            {
                // On an F1, setting ADON again also starts a conversion.
                var starts = this["swstart"] == 1 || isF1 && value == before;
                if(this["jswstart"] == 1)
                {
                    Unmodelled("with injected channels");
                }
                this["swstart"] = this["jswstart"] = this["cal"] = this["rstcal"] = 0;
                var isTriggered = isF1 ? this["exttrig"] == 1 && this["extsel"] != 7 : this["exten"] != 0;
                if(!Bit(value, 0))
                {
                    Halt();
                }
                else if(starts && Bit(before, 0) || isTriggered)
                {
                    Begin(!starts);
                }
            }
            Update();
        }

        protected override IEnumerable<uint> Sequence() =>
            Enumerable.Range(0, this["scan"] == 1 ? (int)this["l"] + 1 : 1).Select(rank => this[SQR3 - rank / 6 * 4] >> rank % 6 * 5 & 31);

        protected override void Started() => this[SR] |= STRT;

        protected override void Converted(bool endsSequence, bool isIdle) =>
            this[SR] |= Flag(endsSequence || isIdle || !isF1 && Bit(this[CR2], EOCS), EOC);

        protected override bool MayInterrupt => Bit(this[CR1], EOCIE);

        protected override void Update() => irq.Set(Bit(this[CR1], EOCIE) && (this[SR] & EOC) != 0);

        private readonly bool isF1;

        private const int SR = 0x00, CR1 = 0x04, CR2 = 0x08, SQR3 = 0x34, EOCIE = 5, EOCS = 10;
        private const uint EOC = 2, STRT = 0x10;
    }

    // That of the others: with a set of channels (RM0091, chapter 13), or with ranks (RM0351, chapter 18).
    public class ModernAdc : Adc
    {
        public ModernAdc(Chip chip, Facts facts) : base(chip, facts) => hasRanks = layout.Offset("sqr1") >= 0;

        public override void Reset()
        {
            base.Reset();
            (this["deeppwd"], this["advregen"]) = (1, chip.Family == "f3" ? 2u : 0);
        }

        public override uint Read(int offset, int size)
        {
            if(offset == data)
            {
                this[ISR] &= ~EOC;
                Update();
            }
            return this[offset];
        }

        public override void Write(int offset, uint value, int size)
        {
            var before = this[offset];
            this[offset] = offset == ISR ? before & ~value : value;
            if(offset == CR)
            {
                // Only the hardware clears ADEN and ADSTART, and all that it does here is done at once.
                this[CR] = (value | before & (ADEN | ADSTART)) & ~(ADDIS | JADSTART | ADSTP | JADSTP | ADCAL);
                (this["eocal"], this["ldordy"]) = (this["eocal"] | Flag((value & ADCAL) != 0, 1), this["advregen"]);
                this[ISR] |= value & ~before & ADEN;
                if((value & (ADDIS | ADSTP)) != 0)
                {
                    Halt();
                    this[CR] &= ~(ADSTART | Flag((value & ADDIS) != 0, ADEN));
                }
                else if((value & ~before & ADSTART) != 0)
                {
                    Begin(this["exten"] != 0);
                }
                if((value & JADSTART) != 0)
                {
                    Unmodelled("with injected channels");
                }
            }
            else if(offset is CHSELR or CFGR)
            {
                this["ccrdy"] = 1;
            }
            Update();
        }

        protected override IEnumerable<uint> Sequence()
        {
            if(hasRanks)
            {
                return Enumerable.Range(1, (int)this["l"] + 1).Select(rank => this[SQR1 + rank / 5 * 4] >> rank % 5 * 6 & 31);
            }
            if(this["chselrmod"] == 1)
            {
                return Enumerable.Range(0, 8).Select(rank => this[CHSELR] >> 4 * rank & 15).TakeWhile(channel => channel != 15);
            }
            var chosen = Enumerable.Range(0, 19).Where(channel => Bit(this[CHSELR], channel)).Select(channel => (uint)channel);
            return this["scandir"] == 1 ? chosen.Reverse() : chosen;
        }

        protected override void Converted(bool endsSequence, bool isIdle)
        {
            this[ISR] |= EOSMP | EOC | Flag(endsSequence, EOS);
            this[CR] &= ~Flag(isIdle, ADSTART);
        }

        // By EOSMP, EOC or EOS.
        protected override bool MayInterrupt => (this[IER] & 0xE) != 0;

        protected override void Update() => irq.Set((this[ISR] & this[IER]) != 0);

        private readonly bool hasRanks;

        private const int ISR = 0x00, IER = 0x04, CR = 0x08, CFGR = 0x0C, CHSELR = 0x28, SQR1 = 0x30;
        private const uint EOSMP = 2, EOC = 4, EOS = 8, ADEN = 1, ADDIS = 2, ADSTART = 4, JADSTART = 8, ADSTP = 0x10, JADSTP = 0x20, ADCAL = 1u << 31;
    }
}

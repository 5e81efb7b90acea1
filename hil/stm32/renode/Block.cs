namespace Mino.Stm32
{
    // A peripheral's registers, which by themselves only remember what was written.
    public class Block
    {
        public Block(Chip chip, Facts facts)
        {
            (this.chip, Facts, clock, layout) = (chip, facts, chip.Clock, facts.Layout);
            words = new uint[Math.Max(layout.Extent, 0x400) / 4 + 1];
        }

        public string Name => Facts.Name;

        public int Size => 4 * (words.Length - 1);

        public bool IsModelled { get; protected init; } = true;

        // Whether it does nothing until RCC gives it a clock.
        public virtual bool IsGated => true;

        // Whether firmware may rightly poll it for ever, because it waits for the world or for the time of day.
        public virtual bool MayWaitLong => false;

        // Whether a transfer is under way, whose end an alarm will bring.
        public virtual bool IsBusy => false;

        public virtual void Reset() => Array.Clear(words);

        // Offsets are those of whole words, and `size` is that of the access, in bytes.
        public virtual uint Read(int offset, int size) => this[offset];

        public virtual void Write(int offset, uint value, int size) => this[offset] = value;

        // Whether this write would leave everything as it is, so that a loop which repeats it is only waiting.
        public virtual bool IsIdle(int offset, uint value) => false;

        // `Hz` or `IsClocked` has changed.
        public virtual void Reclock()
        {
        }

        // Some pin has been given to a peripheral, or taken from one.
        public virtual void Repin()
        {
        }

        public ref uint this[int offset] => ref words[offset >> 2];

        // A field that this version lacks reads as 0, and ignores writes.
        public uint this[Field field]
        {
            get => field?.In(this[field.Offset]) ?? 0;
            set
            {
                if(field != null)
                {
                    this[field.Offset] = this[field.Offset] & ~field.Mask | value << field.Shift & field.Mask;
                }
            }
        }

        public uint this[string names]
        {
            get => this[layout[names]];
            set => this[layout[names]] = value;
        }

        public string Choice(string names) => layout[names]?.Choice(this[names]);

        // What a field multiplies or divides by.
        public double Factor(string names) => layout[names]?.Number(this[names]) ?? 1;

        public readonly Facts Facts;
        public bool IsClocked;
        public double Hz;

        protected static bool Bit(uint word, int bit) => (word >> bit & 1) != 0;

        protected static uint Flag(bool isSet, uint flag) => isSet ? flag : 0;

        // The interrupt for the first of these signals that the peripheral has.
        protected Interrupt Irq(params string[] signals)
        {
            var found = signals.SelectMany(signal => Facts["irq"].Where(irq => irq[0] == signal && irq[1] != ""));
            return new Interrupt(chip, found.Select(irq => int.Parse(irq[1])).DefaultIfEmpty(-1).First());
        }

        protected DmaRequest Request(string prefix)
        {
            var request = new DmaRequest(Facts["dma"].Where(route => route[0].StartsWith(prefix)).ToArray());
            chip.DmaRequests.Add(request);
            return request;
        }

        protected void Unmodelled(string feature) => chip.Host.Unmodelled($"{Name} {feature}");

        protected readonly Chip chip;
        protected readonly Clock clock;
        protected readonly Layout layout;

        private readonly uint[] words;
    }

    // One source on an interrupt line, which several may share.
    public class Interrupt
    {
        public Interrupt(Chip chip, int number) => (this.chip, this.number) = (chip, number);

        public void Set(bool level)
        {
            if(level != this.level && number >= 0)
            {
                this.level = level;
                chip.Processor.Nvic.CountSource(number, level ? 1 : -1);
            }
        }

        private readonly Chip chip;
        private readonly int number;
        private bool level;
    }

    // A peripheral with no model, or with nothing to do but be ready: USB and CAN start, with nothing attached.
    // What firmware waits for is told from the names of the fields.
    public class Passive : Block
    {
        public Passive(Chip chip, Facts facts) : base(chip, facts)
        {
            IsModelled = Regex.IsMatch(Name, "^(PWR|SYSCFG|AFIO|DMAMUX.|DBGMCU|BKP|TAMP|ADC.*_COMMON)$");
            foreach(var field in layout.Fields)
            {
                foreach(var rule in Rules.Where(rule => rule.Kind == layout.Kind && Regex.IsMatch(field.Name, $"^({rule.Fields})$")))
                {
                    var source = layout[rule.Reads];
                    answers.Add((field, () => source != null ? this[source] : rule.Reads == "1" ? 1u : 0));
                }
            }
        }

        public override bool IsGated => layout.Kind is "syscfg" or "afio";

        public override bool MayWaitLong => layout.Kind is "otg" or "usb" or "can" or "fdcan" or "eth";

        public override void Reset()
        {
            base.Reset();
            this["vos"] = chip.Family == "l0" ? 2u : 1;
            this["ldoen"] = 1;
            if(layout.Kind == "dbgmcu")
            {
                // Revision V of an H7, which has the features that HALs look for, and an F0's line, which a probe checks.
                this[0] = chip.Family == "h7" ? 0x2003_6450u : 0x1000_0000u
                    | Flag(chip.Family == "f0", chip.Name[7] switch { '3' => 0x444u, '4' => 0x445, '5' => 0x440, '7' => 0x448, _ => 0x442 });
            }
        }

        public override uint Read(int offset, int size)
        {
            foreach(var (field, answer) in answers)
            {
                this[field] = answer();
            }
            return this[offset];
        }

        public override void Write(int offset, uint value, int size)
        {
            this[offset] = value;
            if(layout.Kind == "syscfg" && chip.Family == "f0" && offset == 0)
            {
                // With no VTOR, an application behind a bootloader maps RAM to address 0.
                chip.Processor.Vectors = this["mem_mode"] == 3 ? Memories.RamStart : chip.Vectors;
            }
            else if(layout.Kind == "afio")
            {
                chip.Repin();
            }
            else if(layout.Kind == "pwr" && (this["cr.csbf|cr1.csbf|scr.csbf|scr.sbf|cssf"] != 0))
            {
                this["cr.csbf|cr1.csbf|scr.csbf|scr.sbf|cssf"] = this[StandbyFlag] = 0;
            }
        }

        public const string StandbyFlag = "sr1.csbf|sbf";

        private readonly List<(Field, Func<uint>)> answers = new();

        // Each field reads as 0, as 1, or as the field that asks for it.
        private static readonly (string Kind, string Fields, string Reads)[] Rules =
        {
            ("pwr", "(act)?vosrdy|brr|brrdy|usb33rdy|vrefintrdyf?|s(mps|d)extrdy|flash_rdy", "1"),
            ("pwr", "odrdy", "oden"),
            ("pwr", "odswrdy", "odswen"),
            ("pwr", "actvos", "vos"),
            ("pwr", "reglpf", "lpr|lprun"),
            ("syscfg", "ready|rdy|vrefint_rdyf", "1"),
            ("vrefbuf", "vrr", "1"),
            ("otg", "ahbidl", "1"),
            ("otg", "csrst|txfflsh|rxfflsh", "0"),
            ("otg", "cmod", "fhmod"),
            ("can", "inak", "inrq"),
            ("can", "slak", "sleep"),
            ("can", @"tme\d", "1"),
        };
    }
}

namespace Mino.Stm32
{
    // The levels on the chip's pins. A pin's number is 16 for each port before its own, and its place in that.
    public class Pins
    {
        public Pins(Chip chip) => this.chip = chip;

        // Only for the pins in `Captured`.
        public event Action<int, bool> Moved;

        public static int Number(string name) => (name[1] - 'A') * 16 + int.Parse(Regex.Match(name, @"\d+").Value);

        public void PowerOn()
        {
            Array.Clear(states);
            Array.Clear(outside);
            Array.Clear(waves);
            Array.Clear(Levels);
        }

        public bool Level(int pin) => (Levels[pin >> 4] >> (pin & 15) & 1) != 0;

        // The pin that the multiplexer gives to this signal of a peripheral, or `None`.
        public int Of(Block block, string signal, bool isInput = false)
        {
            var remap = block.Facts.One("remap") is string field ? chip.Find("AFIO")[field] : 0;
            foreach(var fact in block.Facts["pin"].Where(fact => fact[0] == signal))
            {
                var pin = Number(fact[1]);
                if(Ports[pin / 16]?.Serves(pin % 16, fact[2] == "" ? null : uint.Parse(fact[2]), remap, isInput) == true)
                {
                    return pin;
                }
            }
            return None;
        }

        public void Set(int pin, bool? driven, bool? pull)
        {
            if(pin != None && (states[pin] != (driven, pull) || waves[pin] != default))
            {
                chip.Host.Pin(pin, driven, pull, wasDriven: states[pin].Driven != null);
                (states[pin], waves[pin]) = ((driven, pull), default);
                Settle(pin);
            }
        }

        // Records the level of an output that has moved unheeded.
        public void CatchUp(int pin) => states[pin].Driven = Level(pin);

        // For a peripheral that has the pin.
        public void Drive(int pin, bool? level)
        {
            if(pin != None)
            {
                Set(pin, level == true && Ports[pin / 16].IsOpenDrain(pin % 16) ? null : level, states[pin].Pull);
            }
        }

        // A square wave that is too fast to be followed edge by edge.
        public void Wave(int pin, double hz, double duty)
        {
            if(waves[pin] != (hz, duty))
            {
                waves[pin] = (hz, duty);
                chip.Host.Wave(pin, hz, duty);
            }
        }

        // The level that the board puts on a pin.
        public void Hear(int pin, bool level)
        {
            outside[pin] = level;
            chip.Processor.IsDisturbed |= Settle(pin);
        }

        // A switch to ground, which wins over all else.
        public void Ground(int pin, bool isClosed)
        {
            if(pin != None)
            {
                grounded[pin] = isClosed;
                chip.Processor.IsDisturbed |= Settle(pin);
            }
        }

        public const int None = 255;

        public readonly Port[] Ports = new Port[16];
        public readonly uint[] Levels = new uint[16];
        public readonly bool[] Captured = new bool[256];
        public bool WakesFromStandby;

        private bool Settle(int pin)
        {
            var level = !grounded[pin] && (states[pin].Driven ?? outside[pin] ?? states[pin].Pull ?? false);
            if(level == Level(pin))
            {
                return false;
            }
            Levels[pin >> 4] ^= 1u << (pin & 15);
            chip.Exti.OnEdge(pin, level);
            if(Captured[pin])
            {
                Moved(pin, level);
            }
            // PA0 is the first wake-up pin in every family.
            if(WakesFromStandby && pin == 0 && level && chip.Find("PWR")["ewup|ewup1|ewup0|wkupen0"] == 1)
            {
                chip.RequestReset(ResetCause.Standby);
            }
            return true;
        }

        private readonly Chip chip;
        private readonly (bool? Driven, bool? Pull)[] states = new (bool?, bool?)[256];
        private readonly bool[] grounded = new bool[256];
        private readonly bool?[] outside = new bool?[256];
        private readonly (double Hz, double Duty)[] waves = new (double, double)[256];
    }

    // A GPIO port: the F1's (RM0008, chapter 9), or that of all the others (RM0090, chapter 8). Pins are never locked.
    public class Port : Block
    {
        public Port(Chip chip, Facts facts) : base(chip, facts)
        {
            (index, isF1) = (Name[4] - 'A', layout.Version == "v1");
            (input, output, setReset, reset) = isF1 ? (0x08, 0x0C, 0x10, 0x14) : (0x10, 0x14, 0x18, 0x28);
            chip.Pins.Ports[index] = this;
        }

        public override bool MayWaitLong => true;

        public override void Reset()
        {
            base.Reset();
            if(isF1)
            {
                this[0] = this[4] = 0x4444_4444;
            }
            else if(chip.Family[0] != 'f')
            {
                this[MODER] = uint.MaxValue;
            }
            if(!isF1 && index == 0)
            {
                this[MODER] = this[MODER] & ~DebugPins | DebugModes;
            }
            Apply(0xFFFF);
        }

        // Whether PA13 and PA14 are still a probe's.
        public bool HasDebugPins => isF1 ? chip.Find("AFIO")["swj_cfg"] != 4 : (this[MODER] & DebugPins) == DebugModes;

        public uint Inputs { get; private set; }

        // In the F families every pin starts as a floating input.
        public uint DeliberateInputs => Inputs & (chip.Family[0] == 'f' ? pulled | chip.Exti.Armed(index) : 0xFFFF);

        public bool IsOpenDrain(int pin) => isF1 ? Bit(Nibble(0, pin), 2) : Bit(this[OTYPER], pin);

        public bool Serves(int pin, uint? function, uint remap, bool isInput) =>
            isF1 ? (function ?? remap) == remap && (ModeOf(pin) == Mode.Alternate || isInput && ModeOf(pin) == Mode.Input)
            : ModeOf(pin) == Mode.Alternate && function == Nibble(AFR, pin);

        public override uint Read(int offset, int size)
        {
            if(offset != input)
            {
                return this[offset];
            }
            chip.Host.ReadPort(index);
            return chip.Pins.Levels[index] & ~analogue;
        }

        public override bool IsIdle(int offset, uint value) => (offset == output || offset == setReset || offset == reset) && Output(offset, value) == this[output];

        public override void Write(int offset, uint value, int size)
        {
            if(offset == output || offset == setReset || offset == reset)
            {
                var moved = this[output] ^ Output(offset, value);
                this[output] ^= moved;
                // Buses that are worked by hand move millions of times a second, and most of that concerns nobody.
                var quiet = moved & pushPull & ~(chip.Host.Heeded[index] | chip.Exti.Edges);
                (chip.Pins.Levels[index], unheeded) = (chip.Pins.Levels[index] ^ quiet, unheeded | quiet);
                if((quiet & chip.Host.Strobe[index] & this[output]) != 0)
                {
                    chip.Host.Latch();
                }
                if(moved != quiet)
                {
                    Apply(moved & ~quiet);
                }
            }
            else if(this[offset] != value)
            {
                var before = alternate;
                this[offset] = value;
                Apply(0xFFFF);
                if((before | alternate) != 0 || isF1)
                {
                    chip.Repin();
                }
            }
        }

        private enum Mode { Input, Output, Alternate, Analogue }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private uint Output(int offset, uint value) =>
            0xFFFF & (offset == output ? value : offset == reset ? this[output] & ~value : this[output] & ~(value >> 16) | value);

        private uint Nibble(int offset, int pin) => this[offset + pin / 8 * 4] >> pin % 8 * 4 & 15;

        private Mode ModeOf(int pin) => !isF1 ? (Mode)(this[MODER] >> 2 * pin & 3) : Nibble(0, pin) switch
        {
            0 => Mode.Analogue,
            4 or 8 or 12 => Mode.Input,
            < 8 => Mode.Output,
            _ => Mode.Alternate,
        };

        private void Apply(uint pins)
        {
            for(; unheeded != 0; unheeded &= unheeded - 1)
            {
                chip.Pins.CatchUp(16 * index + BitOperations.TrailingZeroCount(unheeded));
            }
            for(; pins != 0; pins &= pins - 1)
            {
                var pin = BitOperations.TrailingZeroCount(pins);
                var (mode, level, bit) = (ModeOf(pin), Bit(this[output], pin), 1u << pin);
                bool? pull = isF1 ? Nibble(0, pin) == 8 ? level : null : (this[PUPDR] >> 2 * pin & 3) switch { 1 => true, 2 => false, _ => null };
                var wasAlternate = (alternate & bit) != 0;
                analogue = analogue & ~bit | Flag(mode == Mode.Analogue, bit);
                Inputs = Inputs & ~bit | Flag(mode == Mode.Input, bit);
                pushPull = pushPull & ~bit | Flag(mode == Mode.Output && !IsOpenDrain(pin), bit);
                pulled = pulled & ~bit | Flag(pull != null, bit);
                alternate = alternate & ~bit | Flag(mode == Mode.Alternate, bit);
                if(mode != Mode.Alternate || !wasAlternate)
                {
                    var isDriven = mode == Mode.Output && !(level && IsOpenDrain(pin));
                    chip.Pins.Set(16 * index + pin, isDriven ? level : null, mode == Mode.Analogue ? null : pull);
                }
            }
        }

        private readonly int index, input, output, setReset, reset;
        private readonly bool isF1;
        private uint analogue, alternate, pulled, pushPull, unheeded;

        private const int MODER = 0x00, OTYPER = 0x04, PUPDR = 0x0C, AFR = 0x20;
        private const uint DebugPins = 0x3C00_0000, DebugModes = 0x2800_0000;
    }

    // The 16 lines that come from pins. Other peripherals raise their interrupts without it.
    public class Exti : Block
    {
        public Exti(Chip chip, Facts facts) : base(chip, facts)
        {
            (imr, emr, rtsr, ftsr, swier, exticr) = (At("imr"), At("emr"), At("rtsr"), At("ftsr"), At("swier"), At("exticr"));
            (rising, falling) = At("pr") >= 0 ? (At("pr"), At("pr")) : (At("rpr"), At("fpr"));
            lines = Enumerable.Range(0, 16).Select(line => Irq($"EXTI{line}")).ToArray();
        }

        public override bool IsGated => false;

        public override bool MayWaitLong => true;

        public override void Reset()
        {
            base.Reset();
            Update();
        }

        public override void Write(int offset, uint value, int size)
        {
            if(offset == swier)
            {
                this[rising] |= value & 0xFFFF;
            }
            else
            {
                this[offset] = offset == rising || offset == falling ? this[offset] & ~value : value;
            }
            Update();
        }

        // The lines that listen for an edge.
        public uint Edges => this[rtsr] | this[ftsr];

        public uint Armed(int port) => (uint)Enumerable.Range(0, 16).Where(line => Bit(this[imr], line) && SelectedPort(line) == port).Sum(line => 1 << line);

        public void OnEdge(int pin, bool isHigh)
        {
            if(Bit(this[isHigh ? rtsr : ftsr], pin & 15) && SelectedPort(pin & 15) == pin / 16)
            {
                Trigger(pin, isHigh);
            }
        }

        private int At(string register) => layout.Offset($"{register}0|{register}");

        private void Trigger(int pin, bool isHigh)
        {
            var line = pin % 16;
            chip.Host.Sampled(pin);
            if(Bit(this[emr], line))
            {
                chip.Processor.Core.SetEventFlag(true);
            }
            // Only the G0 marks an edge whose interrupt is masked.
            this[isHigh ? rising : falling] |= Flag(Bit(this[imr], line) || rising != falling, 1u << line);
            Update();
        }

        private uint SelectedPort(int line) => exticr >= 0
            ? this[exticr + line / 4 * 4] >> line % 4 * 8 & 15
            : (selector ??= chip.Find("AFIO") ?? chip.Find("SYSCFG"))[8 + line / 4 * 4] >> line % 4 * 4 & 15;

        private void Update()
        {
            for(var line = 0; line < 16; line++)
            {
                lines[line].Set(Bit(this[imr] & (this[rising] | this[falling]), line));
            }
        }

        private readonly int imr, emr, rtsr, ftsr, swier, exticr, rising, falling;
        private readonly Interrupt[] lines;
        private Block selector;
    }
}

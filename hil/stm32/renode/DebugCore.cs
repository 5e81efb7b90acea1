namespace Mino.Stm32
{
    // The core of a chip that runs by itself: its debug registers, its reset pin and its hard faults (ARMv7-M
    // Architecture Reference Manual, C1.6 and B1.5). The breakpoint and watchpoint units are left out.
    //
    // A request may come in the middle of an instruction, so it is only noted, and `Step` carries it out.
    public class DebugCore
    {
        public DebugCore(Chip chip) => (this.chip, core) = (chip, chip.Processor.Core);

        // Whether `Step` is to run in place of the firmware.
        public bool HasTheCore => state != State.Running || dueHalt != 0 || faulted != null;

        public bool IsEnabled => (control & C_DEBUGEN) != 0;

        // Whether code that a probe has put in RAM, such as a flash algorithm, is running and should soon return.
        public bool IsInCall => state == State.Running && chip.Clock.Now < callEnd;

        // Counts a probe's writes, each of which the firmware may have been waiting for.
        public long Writes { get; private set; }

        public void Step()
        {
            if(faulted != null)
            {
                EnterHardFault();
            }
            else if(dueHalt != 0 && !isHeld)
            {
                Enter(State.Halted);
            }
            else if(state == State.Stepping)
            {
                state = State.Running;
                chip.Processor.Execute(1);
                Halt(HALTED);
            }
            else
            {
                chip.Host.HasWaited = true;
                chip.Clock.RunTo(chip.Clock.Next);
            }
        }

        public void Hold(bool isHeld, ResetCause cause)
        {
            if(isHeld || this.isHeld)
            {
                this.isHeld = isHeld;
                chip.RequestReset(cause);
            }
        }

        // The chip has been reset, and is about to fetch its first instruction.
        public void Reset(bool isCold)
        {
            (control, exceptionControl) = isCold ? (0, 0) : (control, exceptionControl);
            (wasReset, isInHardFault, faulted, callEnd) = (true, false, null, 0);
            dueHalt = Catches(VC_CORERESET) ? VCATCH : 0;
            Enter(isHeld ? State.InReset : dueHalt != 0 ? State.Halted : CanFetch ? State.Running : State.LockedUp);
        }

        public void Breakpoint() => Halt(BKPT);

        public void Fault()
        {
            faulted ??= Enumerable.Range(0, 16).Select(register => core[register]).ToArray();
            chip.Processor.Break();
        }

        // As a probe sees it. Narrow data travels in the byte lanes of its address.
        public uint Read(uint address) => address switch
        {
            DHCSR => Status(),
            DCRDR => data,
            DEMCR => exceptionControl,
            DFSR => haltReasons,
            _ => chip.Bus.Read(address & ~3u, 4),
        };

        public void Write(uint address, uint value, int size)
        {
            Writes++;
            switch(address)
            {
            case DHCSR when value >> 16 == DBGKEY:
                WriteControl(value & 0xF);
                break;
            case DCRSR when state == State.Halted:
                Transfer((int)(value & 0x7F), (value & REGWnR) != 0);
                break;
            case DCRDR:
                data = value;
                break;
            case DEMCR:
                exceptionControl = value;
                break;
            case DFSR:
                haltReasons &= ~value;
                break;
            default:
                chip.Bus.Write(address, value >> 8 * (int)(address & 3), size);
                break;
            }
        }

        private enum State { Running, Stepping, Halted, LockedUp, InReset }

        private bool CanFetch => !chip.Memories.From(core[Core.ProgramCounter] & ~1u).IsEmpty;

        // DBG_IWDG_STOP, in DBGMCU.
        private bool FreezesWatchdog =>
            chip.Find("DBGMCU") is Block block && ((chip.Family switch { "f1" => block[0x04] >> 8, "h7" => block[0x54] >> 18, _ => block[0x08] >> 12 }) & 1) != 0;

        private bool Catches(uint vector) => IsEnabled && (exceptionControl & vector) != 0;

        private uint Status()
        {
            var flags = chip.IsResetting ? 0 : state switch { State.Halted => S_HALT | C_HALT, State.LockedUp => S_LOCKUP, _ => 0u };
            (flags, wasReset) = (flags | (wasReset || isHeld || chip.IsResetting ? S_RESET_ST : 0), false);
            return control & ~C_HALT | flags | S_REGRDY;
        }

        private void WriteControl(uint value)
        {
            control = value;
            if(IsEnabled && (value & C_HALT) != 0)
            {
                Halt(state == State.Halted ? 0 : HALTED);
            }
            else if(state == State.Halted)
            {
                var isCall = core[Core.ProgramCounter] >> 29 == 1 && core[Core.Link] >> 29 == 1;
                callEnd = isCall ? chip.Clock.Now + LongestCall : 0;
                Enter(!CanFetch ? State.LockedUp : IsEnabled && (value & C_STEP) != 0 ? State.Stepping : State.Running);
            }
        }

        private void Halt(uint reason)
        {
            dueHalt |= reason;
            chip.Processor.Break();
        }

        private void Enter(State next)
        {
            (state, haltReasons, dueHalt) = (next, haltReasons | (next == State.Halted ? dueHalt : 0), 0);
            foreach(var watchdog in chip.All<IndependentWatchdog>())
            {
                watchdog.Freeze(next == State.Halted && FreezesWatchdog);
            }
        }

        // Renode's core would let PRIMASK hold a hard fault off. The handler is entered by hand, and cannot return.
        private void EnterHardFault()
        {
            var (registers, stack) = (faulted, (faulted[Core.StackPointer] - 32) & ~7u);
            faulted = null;
            if(isInHardFault || chip.Memories.From(stack).Length < 32 || stack >> 24 == 8)
            {
                Enter(State.LockedUp);
                return;
            }
            var isPadded = stack != registers[Core.StackPointer] - 32;
            var frame = new[] { 0, 1, 2, 3, 12, Core.Link, Core.ProgramCounter }.Select(register => registers[register] & (register == Core.ProgramCounter ? ~1u : ~0u))
                .Append(core.XProgramStatusRegister | Thumb | (isPadded ? 1u << 9 : 0));
            frame.SelectMany(BitConverter.GetBytes).ToArray().CopyTo(chip.Memories.From(stack));
            (registers[Core.StackPointer], registers[Core.Link]) = (stack, IsOnProcessStack ? 0xFFFF_FFFD : 0xFFFF_FFF9);
            for(var register = 0; register < Core.ProgramCounter; register++)
            {
                core.SetRegister(register, registers[register]);
            }
            core.SetRegister(Core.Primask, 1u);
            (core.PC, isInHardFault) = (chip.Bus.Read(core.VectorTableOffset + 4 * HardFault, 4) | 1, true);
            dueHalt |= Catches(VC_HARDERR) ? VCATCH : 0;
            Enter(dueHalt != 0 ? State.Halted : CanFetch ? State.Running : State.LockedUp);
        }

        private bool IsOnProcessStack => core[Core.WhichStack] != 0;

        // CONTROL, the masks and the floating-point registers read as zero.
        private void Transfer(int selector, bool isWrite)
        {
            var register = selector is MSP or PSP ? (selector == PSP) == IsOnProcessStack ? Core.StackPointer : Core.OtherStack : selector;
            var isPlain = selector is < Core.ProgramCounter or MSP or PSP;
            if(!isWrite)
            {
                data = isPlain ? core[register] : selector == Core.ProgramCounter ? core[register] & ~1u
                    : selector == XPSR ? isInHardFault ? Thumb | HardFault : core.XProgramStatusRegister | Thumb : 0;
            }
            else if(selector == Core.ProgramCounter)
            {
                core.PC = data | 1;
            }
            else if(isPlain)
            {
                core.SetRegister(register, data);
            }
        }

        private readonly Chip chip;
        private readonly Core core;
        private State state;
        // The registers at a fault that has yet to be taken.
        private uint[] faulted;
        private uint control, exceptionControl, haltReasons, dueHalt, data;
        private bool wasReset, isHeld, isInHardFault;
        private double callEnd;

        // Longer than the erasing of any sector.
        private const double LongestCall = 10 * Clock.Second;
        private const uint DFSR = 0xE000_ED30, DHCSR = 0xE000_EDF0, DCRSR = 0xE000_EDF4, DCRDR = 0xE000_EDF8, DEMCR = 0xE000_EDFC;
        private const uint DBGKEY = 0xA05F, C_DEBUGEN = 1, C_HALT = 1 << 1, C_STEP = 1 << 2;
        private const uint S_REGRDY = 1 << 16, S_HALT = 1 << 17, S_LOCKUP = 1 << 19, S_RESET_ST = 1 << 25;
        private const uint HALTED = 1, BKPT = 1 << 1, VCATCH = 1 << 3, VC_CORERESET = 1, VC_HARDERR = 1 << 10;
        private const uint REGWnR = 1 << 16, Thumb = 1 << 24, HardFault = 3;
        private const int XPSR = 16, MSP = 17, PSP = 18;
    }
}

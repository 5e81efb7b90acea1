namespace Mino.Stm32
{
    // Runs the core up to each alarm, and lets time jump while it sleeps or only waits.
    //
    // Renode counts instructions and not cycles, so each is given an average. Everything happens on one thread,
    // and nothing depends on the host's speed, so runs repeat exactly.
    public class Processor
    {
        public Processor(Chip chip, IMachine machine, string model, int priorityBits)
        {
            (this.chip, clock) = (chip, chip.Clock);
            cyclesPerInstruction = model == "cortex-m7" ? 1 : 1.5;
            (Nvic, Settings) = (new Nvic(this, priorityBits), new NVIC(machine));
            Core = new Core(this, model, machine, Settings);
            machine.SystemBus.Register(Settings, new BusPointRegistration(SystemControl.NvicStart));
            machine.SystemBus.Register(Core, new CPURegistrationPoint());
            waits = new Waits(chip, this);
            clock.Hastened = () =>
            {
                if(clock.Urgent + Grain * NanosPerInstruction < sliceEnd)
                {
                    EndSlice();
                }
            };
        }

        public uint Vectors { set => Core.VectorTableOffset = value; }

        public double Hz { set => NanosPerInstruction = value > 0 ? cyclesPerInstruction * Clock.Second / value : NanosPerInstruction; }

        public double NanosPerInstruction { get; private set; } = 1;

        // Instructions since the last reset, as of the last access or slice.
        public long Instructions { get; private set; }

        public bool IsMasked => (Core[Core.Primask] & 1) != 0;

        public void Reset()
        {
            Core.Reset();
            Settings.Reset();
            Nvic.Reset();
            Vectors = chip.Vectors;
            (Core.SP, Core.PC) = (chip.Bus.Read(chip.Vectors, 4), chip.Bus.Read(chip.Vectors + 4, 4));
            (counted, Instructions, wasCutShort) = (Core.Count, 0, false);
            waits.Reset();
        }

        public void Step()
        {
            // After a slice that an alarm cut short, more are likely to follow, as in a polled transfer.
            var toAlarm = wasCutShort ? Grain : (clock.Urgent - clock.Now) / NanosPerInstruction + 1;
            var before = Instructions;
            wasCutShort = false;
            if(!Execute((long)Math.Clamp(Math.Min(toAlarm, waits.InstructionsToNextLook), Grain, int.MaxValue)))
            {
                // A wait that an interrupt has already ended only shows at the next attempt.
                var isWaiting = Instructions == before && !IsDisturbed;
                if(IsHeld)
                {
                    return;
                }
                if(waits.IsAtBranchToItself)
                {
                    waits.JudgeEndlessLoop();
                    chip.Host.HasWaited = true;
                    chip.Tracer.Sleep(true);
                    clock.RunTo(isWaiting || IsMasked ? clock.Next : clock.Now);
                    chip.Tracer.Sleep(false);
                }
                else if(isWaiting)
                {
                    Sleep();
                }
            }
            else if(waits.InstructionsToNextLook <= 0)
            {
                waits.Look();
            }
        }

        // Runs at most so many instructions. False if the core has gone to sleep, or is not to go on.
        public bool Execute(long instructions)
        {
            if(IsHeld)
            {
                return false;
            }
            (IsDisturbed, sliceEnd) = (false, clock.Now + instructions * NanosPerInstruction);
            var result = Core.Run((int)instructions);
            sliceEnd = 0;
            CatchUp(0);
            if(result == ExecutionResult.Aborted)
            {
                HardFault($"had a hard fault: it jumped to 0x{Core[Core.ProgramCounter]:x8}, where the chip has no memory");
            }
            return result != ExecutionResult.WaitingForInterrupt && !IsHeld;
        }

        // Ends the slice, and any wait.
        public void Break()
        {
            IsDisturbed = true;
            EndSlice();
        }

        // Holds the core up, as flash does while it is written.
        public void Stall(double nanos)
        {
            clock.RunTo(clock.Now + nanos);
            if(clock.Urgent < sliceEnd + nanos - Grain * NanosPerInstruction)
            {
                EndSlice();
            }
            else if(sliceEnd > 0)
            {
                sliceEnd += nanos;
            }
        }

        // What has just been read changes by itself at this time.
        public void ReadHoldsUntil(double time) => waits.HoldsUntil(time);

        public uint Read(uint address, int size)
        {
            CatchUp(AccessInstructions);
            if(chip.Tracer.IsOn)
            {
                chip.Tracer.AwaitWires(address);
            }
            var value = chip.Bus.Read(address, size);
            while(waits.SitsOut(address, value))
            {
                value = chip.Bus.Read(address, size);
            }
            waits.NoteRead(address, value);
            return value;
        }

        public void Write(uint address, uint value, int size)
        {
            CatchUp(AccessInstructions);
            waits.NoteWrite(address, value, size);
            chip.Host.NoteWriter(address);
            chip.Bus.Write(address, value, size);
            chip.Host.IsWritingPort = false;
        }

        public void Fault(int exception)
        {
            if(exception == 12 && chip.Debug.IsEnabled)
            {
                chip.Debug.Breakpoint();
                return;
            }
            var status = Core.FaultStatus;
            HardFault(
                exception == 12 ? "stopped at a breakpoint instruction, which with no debugger is a hard fault"
                : exception == 4 ? $"had a hard fault: the memory protection refused 0x{((status & 0x80) != 0 ? Core.MemoryFaultAddress : Core[Core.ProgramCounter]):x8}"
                : (status & 1 << 19) != 0 ? "had a hard fault: it used the floating-point unit, which is off or which this chip lacks"
                : (status & 1 << 17) != 0 ? "had a hard fault: it jumped to an even address, as a null or damaged pointer is"
                : "had a hard fault: an undefined instruction");
        }

        // A scenario ends here, where the cause is still known. On a bench the firmware's handler runs.
        public void HardFault(string what)
        {
            if(chip.IsFree)
            {
                chip.Debug.Fault();
            }
            else
            {
                chip.Host.Stop(what);
            }
        }

        // Writes go to the log, as under a debugger.
        public uint Semihost(uint operation, uint argument)
        {
            const uint Open = 1, WriteCharacter = 3, WriteString = 4, WriteBytes = 5;
            var text = chip.Memories.From(operation == WriteBytes ? chip.Bus.Read(argument + 4, 4) : argument);
            var length = operation switch
            {
                WriteCharacter => 1,
                WriteString => text.IndexOf((byte)0),
                WriteBytes => (int)chip.Bus.Read(argument + 8, 4),
                _ => 0,
            };
            foreach(var character in text[..Math.Clamp(length, 0, text.Length)])
            {
                chip.Host.Log(character);
            }
            return operation == Open ? 1u : 0;
        }

        public readonly Core Core;
        public readonly Nvic Nvic;
        // Renode's own, for the rest of the system control block: VTOR, CPACR, the MPU and so on.
        public readonly NVIC Settings;
        // Whether something has happened that the core may be waiting for.
        public bool IsDisturbed;

        private bool IsHeld => chip.IsResetting || chip.Debug.HasTheCore;

        private void EndSlice()
        {
            if(sliceEnd > 0)
            {
                (sliceEnd, wasCutShort) = (0, true);
                Core.EndRun();
            }
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private void CatchUp(int extra)
        {
            var executed = Core.Count;
            var fresh = (long)(executed - counted);
            (counted, Instructions) = (executed, Instructions + fresh);
            clock.RunTo(clock.Now + (fresh + extra) * NanosPerInstruction);
        }

        private void Sleep()
        {
            var (power, isDeep) = (chip.Find("PWR"), Nvic.SleepsDeeply);
            var isStandby = isDeep && (power["pdds|pdds_d1"] == 1 || power["lpms"] >= 3);
            if(isDeep)
            {
                chip.Rcc.Stop(true);
            }
            chip.Pins.WakesFromStandby = isStandby;
            chip.Tracer.Sleep(true);
            while(!IsDisturbed || isStandby && !chip.IsResetting && !chip.All<Rtc>().Any(rtc => rtc.IsRinging))
            {
                (IsDisturbed, chip.Host.HasWaited) = (false, true);
                clock.RunTo(clock.Next);
            }
            chip.Tracer.Sleep(false);
            chip.Pins.WakesFromStandby = false;
            if(isDeep)
            {
                chip.Rcc.Stop(false);
            }
            if(isStandby && !chip.IsResetting)
            {
                chip.RequestReset(ResetCause.Standby);
            }
            waits.LookSoon();
        }

        private readonly Chip chip;
        private readonly Clock clock;
        private readonly Waits waits;
        private readonly double cyclesPerInstruction;
        // 0 outside a slice.
        private double sliceEnd;
        private ulong counted;
        private bool wasCutShort;

        // No slice is shorter, so an interrupt may come this many instructions late.
        private const int Grain = 128;
        // What an access to a peripheral's bus costs, beyond its instruction.
        private const int AccessInstructions = 2;
    }
}

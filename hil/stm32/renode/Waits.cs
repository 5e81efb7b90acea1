namespace Mino.Stm32
{
    // Finds firmware that only waits, lets time jump to whatever could end the wait, and says if nothing will.
    //
    // A loop is only waiting if it comes back to the same registers and the same RAM, having written to no
    // peripheral. It then goes round unchanged until an interrupt, DMA, or a change in a register that it reads.
    public class Waits
    {
        public Waits(Chip chip, Processor processor) => (this.chip, this.processor, clock) = (chip, processor, chip.Clock);

        public long InstructionsToNextLook => nextLook - processor.Instructions;

        public void Reset()
        {
            (period, polled, repeats, waitedFor) = (1, 0, 0, 0);
            Array.Clear(polls);
            LookSoon();
        }

        public void LookSoon() => nextLook = processor.Instructions + (patience = LeastPatience);

        public void HoldsUntil(double time) => (holdsUntil, chip.Host.HasWaited) = (Math.Min(holdsUntil, time), true);

        public void NoteRead(uint address, uint value)
        {
            var gap = processor.Instructions - polledAt;
            repeats = (address, value) == (polled, polledValue) && gap == polledGap ? repeats + 1 : 0;
            (polled, polledValue, polledAt, polledGap, hasRead) = (address, value, processor.Instructions, gap, true);
            // The wait for one byte is too short to be worth proving.
            if(repeats > 0 && gap < LongestPoll && chip.Bus.BlockAt(address) is { IsBusy: true })
            {
                Poll(value, out var poll) = poll;
                processor.Stall(clock.Next - clock.Now);
            }
        }

        // Lets the time pass for which this instruction, called from here, has been seen to go round on this value.
        public bool SitsOut(uint address, uint value)
        {
            if(processor.IsDisturbed || chip.Bus.BlockAt(address) is not { IsBusy: true } || Poll(value, out var poll) != poll)
            {
                return false;
            }
            processor.Stall(clock.Next - clock.Now);
            return true;
        }

        private ref (uint, uint, uint) Poll(uint value, out (uint, uint, uint) poll)
        {
            var (place, caller) = (processor.Core[Core.ProgramCounter], processor.Core[Core.Link]);
            poll = (place, caller, value);
            return ref polls[(place + 31 * caller + 977 * value) * 2654435761 >> 24];
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void NoteWrite(uint address, uint value, int size)
        {
            var block = chip.Bus.BlockAt(address);
            hasWritten = hasWritten || block == null || size == 1 || !block.IsIdle((int)(address - block.Facts.Address), value);
            polled = 0;
            if(waitedFor != 0 && block == chip.Bus.BlockAt(waitedFor))
            {
                waitedFor = 0;
            }
        }

        public void Look()
        {
            var began = clock.Now;
            if(!chip.Tracer.IsOn && FindLoop() && IsUnchangedByARound())
            {
                Jump();
            }
            var hasPaid = clock.Now - began > WorthwhileInstructions * processor.NanosPerInstruction;
            patience = hasPaid ? LeastPatience : Math.Min(2 * patience, MostPatience);
            nextLook = processor.Instructions + patience;
        }

        // Ever longer steps soon come to the same place in a loop twice. The last loop's length is tried first.
        private bool FindLoop()
        {
            seen.Clear();
            hasWritten = false;
            for(var step = 0; step < MostSteps; step++)
            {
                var state = Registers(0, 16);
                if(seen.TryGetValue(state, out var at))
                {
                    period = processor.Instructions - at;
                    return period > 0;
                }
                seen[state] = processor.Instructions;
                if(!Run(step == 0 ? period : step + 4))
                {
                    break;
                }
            }
            period = 1;
            return false;
        }

        private bool IsUnchangedByARound()
        {
            (ulong, ulong, ulong) State() => (Registers(0, 16), Registers(Core.Status, 1), chip.Family[1] == '0' ? 0 : Registers(Core.FirstDouble, 16));
            var before = State();
            chip.Memories.RememberRam();
            (hasRead, holdsUntil, rung) = (false, Clock.Never, clock.Rung);
            return Run(period) && !(hasRead && clock.Rung != rung) && State() == before && chip.Memories.IsRamAsRemembered();
        }

        private bool Run(long instructions)
        {
            for(var end = processor.Instructions + instructions; processor.Instructions < end;)
            {
                if(!processor.Execute(end - processor.Instructions) || hasWritten || processor.IsDisturbed)
                {
                    return false;
                }
            }
            return true;
        }

        private ulong Registers(int first, int count)
        {
            var hash = 0UL;
            for(var register = first; register < first + count; register++)
            {
                hash = BitOperations.RotateLeft((hash ^ (register < Core.FirstDouble ? processor.Core[register] : processor.Core.GetRegister(register).RawValue)) * 0x9E37_79B9_7F4A_7C15, 29);
            }
            return hash;
        }

        private void Jump()
        {
            var address = hasRead ? chip.Bus.Unbanded(polled) : ActiveException != 0 ? InHandler : 0;
            if(address != waitedFor || clock.Now - lastJump > LongestLapse)
            {
                (waitedFor, waitedSince, isNoted) = (address, clock.Now, false);
            }
            if(!hasRead && holdsUntil == Clock.Never)
            {
                JudgeEndlessLoop();
            }
            while(!processor.IsDisturbed && clock.Now < holdsUntil)
            {
                var ticks = chip.Host.Ticks;
                (rung, chip.Host.HasWaited) = (clock.Rung, true);
                clock.RunTo(Math.Min(clock.Next, holdsUntil));
                JudgePolling();
                JudgeHandler();
                if(hasRead && clock.Rung - rung > chip.Host.Ticks - ticks)
                {
                    break;
                }
            }
            lastJump = clock.Now;
        }

        // Such as `Error_Handler`, a panic handler, or the handler of an interrupt that has none of its own.
        public void JudgeEndlessLoop()
        {
            var isBare = Code(0) is BranchToItself or BranchOverOne || Code(0) is Nop or OldNop && Code(2) == BranchOverOne;
            var isMasked = processor.IsMasked || isBare && processor.Nvic.BasePriority != 0;
            var isInHandler = ActiveException != 0 && isBare;
            if(chip.IsFree || !isMasked && !isBare || (watchdogs ??= chip.All<IWatchdog>().ToArray()).Any(watchdog => watchdog.IsRunning))
            {
                return;
            }
            if(!isMasked && !isInHandler)
            {
                chip.Host.Parked();
            }
            else if(chip.Blocks.Any(block => block.IsBusy))
            {
                holdsUntil = clock.Now + Clock.Millisecond;
            }
            else
            {
                chip.Host.Stop($"is stuck in an endless loop, {(isInHandler ? $"in {Handler}" : "with interrupts off")}");
            }
        }

        // Renode takes that for a WFI, which it is only if one comes before it.
        public bool IsAtBranchToItself => Code(0) == BranchToItself && Code(-2) is not (Wfi or Wfe);

        private uint Code(int offset) =>
            chip.Memories.From((uint)(processor.Core[Core.ProgramCounter] + offset)) is { Length: >= 2 } code ? BitConverter.ToUInt16(code) : 0u;

        private uint ActiveException => processor.Core.XProgramStatusRegister & 0x1FF;

        private string Handler => $"the handler of {(ActiveException >= 16 ? $"interrupt {ActiveException - 16}" : $"exception {ActiveException}")}";

        // As when `HAL_Delay` is called by a handler that SysTick cannot interrupt.
        private void JudgeHandler()
        {
            if(!chip.IsFree && !isNoted && waitedFor == InHandler && clock.Now - waitedSince >= NotedAfter)
            {
                chip.Host.Stuck($"has waited for {NotedAfter / Clock.Millisecond} ms in {Handler}");
                isNoted = true;
            }
        }

        private void JudgePolling()
        {
            var waited = clock.Now - waitedSince;
            if(chip.IsFree || waitedFor == 0 || waited < (isNoted ? StuckAfter : NotedAfter) || waitedFor >= SystemControl.Start)
            {
                return;
            }
            var block = chip.Bus.BlockAt(waitedFor);
            var mayWaitLong = block is { MayWaitLong: true } && (block.IsClocked || !block.IsGated);
            if(mayWaitLong && (isNoted || block.IsModelled))
            {
                return;
            }
            var why = block is not { IsModelled: true } ? "Mino does not model that register"
                : block.IsGated && !block.IsClocked ? $"Mino models that register, and the clock of {block.Name} is off"
                : "Mino models that register";
            var text = $"has polled {chip.Bus.NameOf(waitedFor)} for {waited / Clock.Millisecond:F0} ms, and it stays 0x{polledValue:x}; {why}";
            if(isNoted)
            {
                chip.Host.Stop($"is stuck: it {text}");
            }
            else
            {
                chip.Host.Stuck(text);
            }
            isNoted = true;
        }

        private readonly Chip chip;
        private readonly Processor processor;
        private readonly Clock clock;
        private readonly Dictionary<ulong, long> seen = new();
        private readonly (uint, uint, uint)[] polls = new (uint, uint, uint)[256];
        private IWatchdog[] watchdogs;
        private long nextLook, patience, period, rung, polledAt, polledGap, repeats;
        private uint polled, polledValue, waitedFor;
        private bool hasRead, hasWritten, isNoted;
        private double holdsUntil, waitedSince, lastJump;

        // In instructions.
        private const int LeastPatience = 256, MostPatience = 1 << 16, WorthwhileInstructions = 3000, LongestPoll = 100;
        private const int MostSteps = 40;
        // `for(;;);` is one of these branches, with a NOP before the second.
        private const uint BranchToItself = 0xE7FE, BranchOverOne = 0xE7FD, Nop = 0xBF00, OldNop = 0x46C0, Wfi = 0xBF30, Wfe = 0xBF20;
        // In place of an address that is waited for.
        private const uint InHandler = uint.MaxValue;
        // The longest time-out in ST's HAL is 5 s, for the 32 kHz crystal.
        private const double NotedAfter = 200 * Clock.Millisecond, StuckAfter = 6 * Clock.Second, LongestLapse = 5 * Clock.Millisecond;
    }
}

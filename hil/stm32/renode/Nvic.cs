namespace Mino.Stm32
{
    // Which exception is to run (ARMv7-M Architecture Reference Manual, B1.5.4 and B3.4). Renode's own takes some
    // microseconds over each, and firmware may have half a million a second.
    //
    // An exception goes by its number, which for an interrupt is 16 more than that of its line.
    public class Nvic
    {
        public Nvic(Processor processor, int priorityBits) => (this.processor, implemented) = (processor, (byte)(0xFF00 >> priorityBits));

        // Whether one would run but for PRIMASK and FAULTMASK, which is what ends a WFI.
        public bool IsKnocking => next != 0;

        public int BasePriority { get; private set; }

        public bool SleepsDeeply => (systemControl & SLEEPDEEP) != 0;

        public void Reset()
        {
            Array.Clear(enabled);
            Array.Clear(pending);
            Array.Clear(priorities);
            active.Clear();
            (enabled[0], priorities[Nmi], BasePriority, grouping, systemControl) = (0xFFFF, -2, 0, 0, 0);
            Update();
        }

        // Several sources may share a line.
        public void CountSource(int line, int change)
        {
            if((sources[16 + line] += change) == 1 && change > 0)
            {
                processor.IsDisturbed = true;
                Pend(16 + line);
            }
        }

        public void Pend(int exception)
        {
            if((systemControl & SEVONPEND) != 0 && !Has(pending, exception))
            {
                processor.Core.SetEventFlag(true);
            }
            pending[exception >> 6] |= 1UL << exception;
            Update();
        }

        public int Acknowledge()
        {
            var exception = next;
            if(exception != 0)
            {
                pending[exception >> 6] &= ~(1UL << exception);
                active.Add(exception);
            }
            Update();
            return exception;
        }

        public void Complete(int exception)
        {
            active.Remove(exception);
            Clear(exception, isKept: Has(pending, exception));
        }

        public void SetBasePriority(int priority)
        {
            BasePriority = priority & implemented;
            Update();
        }

        public int Update()
        {
            next = MostUrgent();
            var running = BasePriority == 0 ? 256 : Group(BasePriority);
            running = active.Count == 0 ? running : Math.Min(running, Group(priorities[active[^1]]));
            next = next != 0 && Group(priorities[next]) < running ? next : 0;
            var core = processor.Core;
            core.SetInterrupt(next == Nmi || next != 0 && ((core[Core.Primask] | core[Core.Faultmask]) & 1) == 0);
            return next;
        }

        // By the offset in the system control space. Null for a register that is not its own.
        public uint? Read(uint offset) => offset switch
        {
            >= ISER and < ISPR => Word(offset, exception => Has(enabled, exception)),
            >= ISPR and < IABR => Word(offset, exception => Has(pending, exception)),
            >= IABR and < IABR + 0x80 => Word(offset, active.Contains),
            >= IPR and < IPR + 240 or >= SHPR and < SHPR + 12 =>
                (uint)Enumerable.Range(0, 4).Sum(place => (long)(byte)priorities[FirstOf(offset) + place] << 8 * place),
            ICSR => (uint)(active.LastOrDefault() | (active.Count > 1 ? 0 : RETTOBASE) | MostUrgent() << 12)
                | (Has(pending, PendSv) ? PENDSVSET : 0) | (Has(pending, SysTick) ? PENDSTSET : 0),
            AIRCR => 0xFA05_0000 | (uint)grouping << 8,
            _ => null,
        };

        // Returns whether that is all that the register does.
        public bool Write(uint offset, uint value)
        {
            switch(offset)
            {
            case >= ISER and < IABR:
                for(; value != 0 && (offset & 0x7F) < 28; value &= value - 1)
                {
                    Change(offset & ~0x7Fu, 16 + 8 * (int)(offset & 0x7F) + BitOperations.TrailingZeroCount(value));
                }
                break;
            case >= IPR and < IPR + 240 or >= SHPR and < SHPR + 12:
                for(var place = 0; place < 4; place++)
                {
                    priorities[FirstOf(offset) + place] = (int)(value >> 8 * place) & implemented;
                }
                break;
            case ICSR:
                foreach(var (bit, change, exception) in Requests)
                {
                    if((value & bit) != 0)
                    {
                        Change(change, exception);
                    }
                }
                break;
            case AIRCR:
                grouping = value >> 16 == 0x05FA ? (int)(value >> 8 & 7) : grouping;
                break;
            case STIR when value < 240:
                Pend(16 + (int)value);
                break;
            default:
                systemControl = offset == SCR ? value : systemControl;
                return false;
            }
            Update();
            return true;
        }

        public const int SysTick = 15;

        private static bool Has(ulong[] set, int exception) => (set[exception >> 6] >> exception & 1) != 0;

        private static int FirstOf(uint offset) => (int)(offset >= SHPR ? 4 + offset - SHPR : 16 + offset - IPR);

        private static uint Word(uint offset, Func<int, bool> isSet) =>
            (offset & 0x7F) >= 28 ? 0 : (uint)Enumerable.Range(0, 32).Sum(bit => isSet(16 + 8 * (int)(offset & 0x7F) + bit) ? 1L << bit : 0);

        private int Group(int priority) => priority < 0 ? priority : priority & 0xFE << grouping;

        private int MostUrgent()
        {
            var best = 0;
            for(var word = 0; word < pending.Length; word++)
            {
                for(var waiting = pending[word] & enabled[word]; waiting != 0; waiting &= waiting - 1)
                {
                    var exception = 64 * word + BitOperations.TrailingZeroCount(waiting);
                    best = best == 0 || priorities[exception] < priorities[best] ? exception : best;
                }
            }
            return best;
        }

        private void Change(uint register, int exception)
        {
            switch(register)
            {
            case ISER:
                enabled[exception >> 6] |= 1UL << exception;
                break;
            case ICER:
                enabled[exception >> 6] &= ~(1UL << exception);
                break;
            case ISPR:
                Pend(exception);
                break;
            default:
                Clear(exception, isKept: false);
                break;
            }
        }

        // One whose line is still high stays pending, unless its handler is running.
        private void Clear(int exception, bool isKept)
        {
            pending[exception >> 6] &= ~(1UL << exception);
            pending[exception >> 6] |= isKept || sources[exception] > 0 && !active.Contains(exception) ? 1UL << exception : 0;
            Update();
        }

        private readonly Processor processor;
        private readonly byte implemented;
        private readonly ulong[] enabled = new ulong[4], pending = new ulong[4];
        private readonly int[] priorities = new int[256], sources = new int[256];
        // The innermost last.
        private readonly List<int> active = new();
        private int next, grouping;
        private uint systemControl;

        private const int Nmi = 2, PendSv = 14, RETTOBASE = 1 << 11;
        private const uint ISER = 0x100, ICER = 0x180, ISPR = 0x200, ICPR = 0x280, IABR = 0x300, IPR = 0x400;
        private const uint ICSR = 0xD04, AIRCR = 0xD0C, SCR = 0xD10, SHPR = 0xD18, STIR = 0xF00;
        private const uint PENDSTSET = 1 << 26, PENDSVSET = 1 << 28, SLEEPDEEP = 1 << 2, SEVONPEND = 1 << 4;
        private static readonly (uint Bit, uint Change, int Exception)[] Requests =
            { (1u << 31, ISPR, Nmi), (PENDSVSET, ISPR, PendSv), (PENDSVSET >> 1, ICPR, PendSv), (PENDSTSET, ISPR, SysTick), (PENDSTSET >> 1, ICPR, SysTick) };
    }
}

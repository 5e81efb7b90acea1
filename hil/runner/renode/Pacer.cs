namespace Antmicro.Renode.Peripherals.Mino
{
    // Decides when the chip runs. It runs a millisecond at a time, and all that the outside world does to it
    // happens between two such slices, on the emulation's own thread, so the models need no locks.
    //
    // A busy chip runs as fast as it can. An idle one is held to real time, so that waiting costs the host
    // little and the firmware's time-outs mean what they say; input cuts that wait short.
    public class Pacer
    {
        public Pacer(IMachine machine, CortexM cpu)
        {
            this.machine = machine;
            this.cpu = cpu;
            var time = EmulationManager.Instance.CurrentEmulation.MasterTimeSource;
            time.Quantum = Slice;
            time.AdvanceImmediately = true;
            time.SyncHook += _ =>
            {
                (betweenSlices, cpu.IsHalted) = (true, false);
                BetweenSlices();
                betweenSlices = false;
            };
        }

        public event Action SliceEnded;

        // While this is set, virtual time stands still.
        public bool Held { get; set; }

        public long Nanos
        {
            get
            {
                if(cpu.OnPossessedThread)
                {
                    cpu.SyncTime();
                }
                return (long)machine.ElapsedVirtualTime.TimeElapsed.TotalNanoseconds;
            }
        }

        public static void StartThread(Action body) => new Thread(() => body()) { IsBackground = true }.Start();

        // Lets what is left of a slice, or one that is about to begin, pass with no instruction run.
        public void SkipSlice()
        {
            if(cpu.OnPossessedThread)
            {
                cpu.SkipTime(Slice);
            }
            else if(!betweenSlices)
            {
                cpu.IsHalted = true;
            }
        }

        // Runs `job` between two slices, and returns its result to the calling thread.
        public T Invoke<T>(Func<T> job)
        {
            var task = new Task<T>(job);
            jobs.Add(task.RunSynchronously);
            return task.GetAwaiter().GetResult();
        }

        // Queues input for the firmware, and lets the next slice begin without delay.
        public void Deliver(Action input) => jobs.Add(() =>
        {
            input();
            woken = true;
        });

        // Lets virtual time pass as fast as it can. The task ends when it has, or when the chip is held.
        public Task Hurry(int milliseconds)
        {
            (hurriedSlices, hurried) = (milliseconds, new TaskCompletionSource());
            return hurried.Task;
        }

        private void BetweenSlices()
        {
            SliceEnded?.Invoke();
            var idle = cpu.ExecutedInstructions - executed < IdleInstructions;
            executed = cpu.ExecutedInstructions;
            hurriedSlices = Math.Max(hurriedSlices - 1, 0);
            woken = false;

            var waited = Stopwatch.StartNew();
            while(true)
            {
                if(hurriedSlices == 0 || Held)
                {
                    hurried?.TrySetResult();
                }
                var rest = idle && !woken && hurriedSlices == 0 && waited.ElapsedMilliseconds < 1;
                if(!jobs.TryTake(out var job, Held ? Timeout.Infinite : rest ? 1 : 0))
                {
                    return;
                }
                job();
            }
        }

        private readonly IMachine machine;
        private readonly CortexM cpu;
        private readonly BlockingCollection<Action> jobs = new BlockingCollection<Action>();
        private TaskCompletionSource hurried;
        private int hurriedSlices;
        private ulong executed;
        private bool woken, betweenSlices;

        private static readonly TimeInterval Slice = TimeInterval.FromMilliseconds(1);
        private const ulong IdleInstructions = 2000;
    }
}

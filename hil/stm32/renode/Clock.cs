namespace Mino.Stm32
{
    // The chip's time, in nanoseconds since its power came on. Alarms ring in order, each at its own time.
    public class Clock
    {
        public const double Never = double.PositiveInfinity, Millisecond = 1e6, Second = 1e9;

        public double Now { get; private set; }

        // When the next alarm is due.
        public double Next { get; private set; } = Never;

        // When the core must next be stopped for one.
        public double Urgent { get; private set; } = Never;

        // Counts the alarms that have rung.
        public long Rung { get; private set; }

        // Called when `Urgent` has come nearer.
        public Action Hastened;

        public void Restart()
        {
            pending.ForEach(alarm => alarm.Due = Never);
            pending.Clear();
            (Now, Next, Urgent) = (0, Never, Never);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public void RunTo(double time)
        {
            while(Next <= time)
            {
                var alarm = first;
                Now = Math.Max(Now, Next);
                Set(alarm, Never, 0);
                Rung++;
                alarm.Ring();
            }
            Now = Math.Max(Now, time);
        }

        public void Set(Alarm alarm, double due, double leeway)
        {
            if(due == alarm.Due && (due == Never || leeway == alarm.Leeway))
            {
                return;
            }
            if(alarm.Due == Never)
            {
                pending.Add(alarm);
            }
            else if(due == Never)
            {
                var at = pending.Count - 1;
                while(pending[at] != alarm)
                {
                    at--;
                }
                pending.RemoveAt(at);
            }
            var (before, next, urgent) = (Urgent, Never, Never);
            (alarm.Due, alarm.Leeway) = (due, leeway);
            foreach(var other in CollectionsMarshal.AsSpan(pending))
            {
                if(other.Due < next)
                {
                    (first, next) = (other, other.Due);
                }
                urgent = other.Due + other.Leeway < urgent ? other.Due + other.Leeway : urgent;
            }
            (Next, Urgent) = (next, urgent);
            if(Urgent < before)
            {
                Hastened();
            }
        }

        private readonly List<Alarm> pending = new();
        private Alarm first;
    }

    public class Alarm
    {
        public Alarm(Clock clock, Action ring) => (this.clock, Ring) = (clock, ring);

        public bool IsSet => Due != Clock.Never;

        // With leeway it may ring that much late, though always before the next access and as of its own time.
        public void At(double time, double leeway = 0) => clock.Set(this, time, leeway);

        public void After(double nanos) => At(clock.Now + nanos);

        public void Cancel() => At(Clock.Never);

        public double Due = Clock.Never, Leeway;
        public readonly Action Ring;

        private readonly Clock clock;
    }

    // Counts the edges of a clock whose rate may change, without an alarm for each.
    public class Ticker
    {
        public Ticker(Clock clock) => this.clock = clock;

        public long Count => period == Clock.Never ? counted : counted + (long)((clock.Now - origin + Slack) / period);

        // The count goes on from where it is. At 0 Hz it stands still.
        public void SetRate(double hz)
        {
            if(Clock.Second / hz != period)
            {
                (counted, origin, period) = (Count, clock.Now, Clock.Second / hz);
            }
        }

        // Likewise, from the time at which it had come to `count`.
        public void SetRateFrom(long count, double hz)
        {
            if(Clock.Second / hz != period)
            {
                (counted, origin, period) = (count, Math.Min(TimeOf(count), clock.Now), Clock.Second / hz);
            }
        }

        public void Restart(long count = 0) => (counted, origin) = (count, clock.Now);

        public double TimeOf(long count) => period == Clock.Never ? Clock.Never : origin + (count - counted) * period;

        private readonly Clock clock;
        private double origin, period = Clock.Never;
        private long counted;

        // An alarm that is set for an edge must find it counted, in spite of rounding.
        private const double Slack = 0.05;
    }
}

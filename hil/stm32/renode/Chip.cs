namespace Mino.Stm32
{
    // One STM32, put together from its description.
    public class Chip
    {
        public Chip(Host host, string description)
        {
            Host = host;
            var lines = description.Split('\n').Select(line => line.Split(' ')).ToLookup(words => words[0]);
            var head = lines["chip"].Single();
            (Name, Family, CrystalHz) = (head[1], head[1][5..7], double.Parse(head[3]));
            Channels = lines["channel"].ToArray();
            var machine = new Machine();
            EmulationManager.Instance.CurrentEmulation.AddMachine(machine, Name);
            Processor = new Processor(this, machine, head[2], int.Parse(lines["priorities"].Single()[1]));
            Memories = new Memories(this, machine, lines["memory"]);
            Pins = new Pins(this);

            var layouts = lines["layout"].ToDictionary(words => words[1], words => new Layout(words));
            var all = lines["block"].Select(words => new Facts(words, layouts[words[3]])).ToList();
            Memories.Calibration = all.Find(facts => facts.Name == "VREFINTCAL")?.Address;
            // Where two share an address, the one whose registers are known is kept.
            var placed = all.Where(facts => facts.Address >= Bus.PeripheralStart).OrderBy(facts => facts.Layout.Kind == "");
            Blocks = placed.DistinctBy(facts => facts.Address).Select(Build).OrderBy(block => block.Facts.Address).ToArray();
            (Rcc, Exti, Flash) = (All<Rcc>().Single(), All<Exti>().Single(), All<Flash>().Single());
            System = new SystemControl(this);
            Bus = new Bus(this);
            (Debug, Tracer) = (new DebugCore(this), new Tracer(this));
        }

        public IEnumerable<T> All<T>() => Blocks.OfType<T>();

        public Block Find(string name) => Array.Find(Blocks, block => block.Name == name);

        public void Repin() => Array.ForEach(Blocks, block => block.Repin());

        // Resets the chip once the instruction or alarm that asks for it is over.
        public void RequestReset(ResetCause cause)
        {
            pendingReset = pendingReset < cause ? pendingReset : cause;
            Processor.Break();
        }

        public bool IsResetting => pendingReset != null;

        // For what Renode's core cannot take while it runs.
        public void BetweenInstructions(Action job)
        {
            jobs.Enqueue(job);
            Processor.Break();
        }

        public void Run()
        {
            while(true)
            {
                if(pendingReset is ResetCause cause)
                {
                    pendingReset = null;
                    Reset(cause);
                }
                while(jobs.TryDequeue(out var job))
                {
                    job();
                }
                if(Debug.HasTheCore)
                {
                    Debug.Step();
                }
                else
                {
                    Processor.Step();
                }
            }
        }

        public readonly string Name, Family;
        public readonly double CrystalHz;
        public readonly string[][] Channels;
        public readonly Clock Clock = new();
        public readonly List<DmaRequest> DmaRequests = new();
        public readonly Host Host;
        public readonly Processor Processor;
        public readonly Memories Memories;
        public readonly Pins Pins;
        public readonly Block[] Blocks;
        public readonly Rcc Rcc;
        public readonly Exti Exti;
        public readonly Flash Flash;
        public readonly SystemControl System;
        public readonly Bus Bus;
        public readonly DebugCore Debug;
        public readonly Tracer Tracer;
        // Whether it runs by itself as on a bench, and not for a scenario that ends at its first fault.
        public bool IsFree;
        public uint Vectors;
        public Random Random;

        private Block Build(Facts facts) => facts.Layout.Kind switch
        {
            "rcc" => new Rcc(this, facts),
            "gpio" => new Port(this, facts),
            "exti" => new Exti(this, facts),
            "spi" when facts.Layout.Offset("cfg1") >= 0 => new CountingSpi(this, facts),
            "spi" => new ClassicSpi(this, facts),
            "i2c" when facts.Layout.Version == "v1" => new ClassicI2c(this, facts),
            "i2c" => new CountingI2c(this, facts),
            "usart" => new Usart(this, facts),
            "dma" => new StreamDma(this, facts),
            "bdma" => new ChannelDma(this, facts),
            "timer" => new Timer(this, facts),
            "adc" when facts.Layout.Offset("isr") >= 0 => new ModernAdc(this, facts),
            "adc" when facts.Layout.Offset("sr") >= 0 => new ClassicAdc(this, facts),
            "flash" => new Flash(this, facts),
            "iwdg" => new IndependentWatchdog(this, facts),
            "wwdg" => new WindowWatchdog(this, facts),
            "rtc" when facts.Layout.Version == "v1" => new CounterRtc(this, facts),
            "rtc" => new CalendarRtc(this, facts),
            "crc" => new Crc(this, facts),
            "rng" => new Rng(this, facts),
            _ => new Passive(this, facts),
        };

        private void Reset(ResetCause cause)
        {
            if(cause == ResetCause.Boot)
            {
                Clock.Restart();
                Host.PowerOn();
                Pins.PowerOn();
                cause = ResetCause.Power;
            }
            var isCold = cause == ResetCause.Power;
            if(isCold)
            {
                Memories.Scramble();
                Bus.PowerOn();
            }
            else
            {
                Host.Note($"reset by {Causes[(int)cause]}", isOnce: false);
            }
            Host.ChipReset();
            Rcc.Cause = cause;
            foreach(var block in Blocks.Where(block => isCold || !(block.Facts.Layout.Kind is "rtc" or "bkp" or "tamp" or "dbgmcu")))
            {
                block.Reset();
            }
            Find("PWR")[Passive.StandbyFlag] = cause == ResetCause.Standby ? 1u : 0;
            Repin();
            System.Reset();
            Rcc.Distribute(isFresh: true);
            Processor.Reset();
            Debug.Reset(isCold);
            Tracer.Reset();
        }

        private readonly Queue<Action> jobs = new();
        private ResetCause? pendingReset;

        private static readonly string[] Causes =
            { "power", "its pin", "software", "the independent watchdog", "the window watchdog", "waking from standby" };
    }

    // The earlier wins. A boot also starts the clock again.
    public enum ResetCause { Boot = -1, Power, Pin, Software, IndependentWatchdog, WindowWatchdog, Standby }
}

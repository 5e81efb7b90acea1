namespace Mino.Stm32
{
    // A peripheral's wish for a transfer. It is served at once, by the enabled channel that it is routed to.
    public class DmaRequest
    {
        public DmaRequest(string[][] routes) => Routes = routes;

        public uint Left => Channel?.Left ?? 0;

        // How late the first of some transfers may come, if each takes this long. Memory is never far behind.
        public double Leeway(double nanos) => Channel == null ? Clock.Never : Math.Min(Channel.QuietMoves * nanos, 20e3);

        public bool IsWanted { get; private set; }

        public void Set(bool isWanted)
        {
            IsWanted = isWanted;
            if(isServing)
            {
                return;
            }
            // Each access makes the peripheral say again what it wants.
            for(isServing = true; IsWanted && Channel != null;)
            {
                IsWanted = false;
                Channel.Move();
            }
            isServing = false;
        }

        public readonly string[][] Routes;
        public Dma.Channel Channel;

        private bool isServing;
    }

    // What the two kinds of controller share. Priorities and bursts make no difference, since a transfer takes no time.
    public abstract class Dma : Block
    {
        protected Dma(Chip chip, Facts facts, int first, int stride) : base(chip, facts)
        {
            var own = chip.Channels.Where(words => words[2] == Name);
            channels = own.Select(words => new Channel(this, words, first + stride * int.Parse(words[3]))).ToArray();
        }

        public override bool MayWaitLong => Array.Exists(channels, channel => Bit(this[channel.Control], 0));

        public override void Reset()
        {
            base.Reset();
            Array.ForEach(channels, channel => channel.Stop());
            Update();
        }

        public override void Write(int offset, uint value, int size)
        {
            if(!ClearFlags(offset, value))
            {
                var channel = ControlledAt(offset);
                var wasOn = Bit(this[offset], 0);
                this[offset] = value;
                if(channel != null && !wasOn && Bit(value, 0))
                {
                    channel.Start();
                }
                else if(channel != null && wasOn && !Bit(value, 0))
                {
                    channel.Stop();
                    Disabled(channel);
                }
            }
            Update();
        }

        public class Channel
        {
            public Channel(Dma dma, string[] words, int control)
            {
                (this.dma, this.words, Index, Control) = (dma, words, int.Parse(words[3]), control);
                Irq = dma.Irq(words[1].Split('_')[^1]);
                copy = new Alarm(dma.clock, () =>
                {
                    for(var left = Left; left > 0; left--)
                    {
                        Move();
                    }
                });
            }

            public ref uint Left => ref dma[Control + 4];

            // How many there will be before one that raises a flag.
            public uint QuietMoves => Left - (Left > total / 2 ? total / 2 + 1 : 1);

            public void Start()
            {
                (plan, total) = (dma.Plan(this), Left &= 0xFFFF);
                if(total > 0 && plan.IsCopy)
                {
                    copy.After(total * CyclesPerCopy * Clock.Second / dma.Hz);
                }
                else if(total > 0)
                {
                    var routed = FindRouted();
                    if(routed.Length == 0)
                    {
                        dma.chip.Host.Note($"{words[1]} was started, and no peripheral that Mino models is routed to it");
                    }
                    foreach(var request in routed)
                    {
                        request.Channel = this;
                    }
                    Array.ForEach(routed, request => request.Set(request.IsWanted));
                }
            }

            public void Stop()
            {
                copy.Cancel();
                foreach(var request in routing.Requests)
                {
                    request.Channel = request.Channel == this ? null : request.Channel;
                }
            }

            public void Move()
            {
                var done = total - Left--;
                var near = dma[Control + 8] + done * plan.PeripheralStep;
                var far = dma[Control + (dma.IsOnSecondBuffer(this) ? 16 : 12)] + done * plan.MemoryStep;
                var (bus, isOver) = (dma.chip.Bus, Left == 0);
                if(isOver && plan.IsCircular)
                {
                    Left = total;
                }
                else if(isOver)
                {
                    Stop();
                }
                if(plan.IsFromMemory)
                {
                    bus.Write(near, bus.Read(far, plan.MemorySize), plan.PeripheralSize);
                }
                else
                {
                    bus.Write(far, bus.Read(near, plan.PeripheralSize), plan.MemorySize);
                }
                if(isOver || done + 1 == (total + 1) / 2)
                {
                    dma.Reached(this, isOver, plan.IsCircular);
                    Irq.Set(dma.IsPending(this));
                }
            }

            public readonly int Index, Control;
            public readonly Interrupt Irq;

            // Firmware may start a channel for every tile, so the last answer is kept.
            private DmaRequest[] FindRouted()
            {
                var selection = words.Length > 4 ? dma.chip.Find(words[4])[4 * int.Parse(words[5])] & 0xFF : dma.Selection(this);
                if(selection != routing.Selection)
                {
                    routing = (selection, dma.chip.DmaRequests.Where(request => request.Routes.Any(route => IsRouted(route, selection))).ToArray());
                }
                return routing.Requests;
            }

            // A route is SIGNAL, then a channel, a controller or a multiplexer, and then the number that selects it.
            // Until an F09x or F030xC is told to choose, it joins a channel's requests as the other F0s do.
            private bool IsRouted(string[] route, uint selection) => words.Length > 4
                ? route[1] == words[4] && route[2] == selection.ToString()
                : (route[1] == words[1] || route[1] == words[2]) && (route[2] == "" || (dma.chip.Family, selection) == ("f0", 0) || route[2] == selection.ToString());

            private readonly Dma dma;
            private readonly string[] words;
            private readonly Alarm copy;
            private (uint? Selection, DmaRequest[] Requests) routing = (null, Array.Empty<DmaRequest>());
            private Transfer plan;
            private uint total;

            private const int CyclesPerCopy = 5;
        }

        protected record Transfer(bool IsCopy, bool IsFromMemory, bool IsCircular, int PeripheralSize, int MemorySize, uint PeripheralStep, uint MemoryStep);

        protected abstract Transfer Plan(Channel channel);

        protected abstract uint Selection(Channel channel);

        // Half of the transfer is done, or all.
        protected abstract void Reached(Channel channel, bool isOver, bool isCircular);

        // Whether the write was to a register of flags.
        protected abstract bool ClearFlags(int offset, uint value);

        protected abstract bool IsPending(Channel channel);

        protected virtual bool IsOnSecondBuffer(Channel channel) => false;

        protected virtual void Disabled(Channel channel)
        {
        }

        protected static int Width(uint control, int bit) => 1 << (int)Math.Min(control >> bit & 3, 2);

        private Channel ControlledAt(int offset) => Array.Find(channels, channel => channel.Control == offset);

        private void Update()
        {
            foreach(var channel in channels)
            {
                channel.Irq.Set(IsPending(channel));
            }
        }

        private readonly Channel[] channels;
    }

    // With streams: the F4, F7 and H7 (RM0090, chapter 10).
    public class StreamDma : Dma
    {
        public StreamDma(Chip chip, Facts facts) : base(chip, facts, 0x10, 0x18)
        {
        }

        // Its FIFO packs items, so memory is read at the peripheral's size.
        protected override Transfer Plan(Channel channel)
        {
            var control = this[channel.Control];
            var (direction, size) = (control >> 6 & 3, Width(control, 11));
            return new(direction == 2, direction == 1, Bit(control, 8) || Bit(control, DBM), size, size, Flag(Bit(control, 9), (uint)size), Flag(Bit(control, 10), (uint)size));
        }

        protected override uint Selection(Channel channel) => this[channel.Control] >> 25 & 15;

        protected override void Reached(Channel channel, bool isOver, bool isCircular)
        {
            this[channel.Index / 4 * 4] |= (isOver ? TCIF : HTIF) << Shift(channel);
            this[channel.Control] ^= Flag(isOver && !isCircular, 1) | Flag(isOver && Bit(this[channel.Control], DBM), 1 << CT);
        }

        protected override bool ClearFlags(int offset, uint value)
        {
            if(offset is 0x08 or 0x0C)
            {
                this[offset - 8] &= ~value;
            }
            return offset < 0x10;
        }

        protected override bool IsPending(Channel channel) => (this[channel.Index / 4 * 4] >> Shift(channel) & this[channel.Control] << 1 & (TCIF | HTIF)) != 0;

        protected override bool IsOnSecondBuffer(Channel channel) => Bit(this[channel.Control], DBM) && Bit(this[channel.Control], CT);

        protected override void Disabled(Channel channel) => this[channel.Index / 4 * 4] |= TCIF << Shift(channel);

        private static int Shift(Channel channel) => channel.Index % 2 * 6 + channel.Index / 2 % 2 * 16;

        private const int DBM = 18, CT = 19;
        private const uint HTIF = 0x10, TCIF = 0x20;
    }

    // With channels: the other families, and the H7's BDMA (RM0008, chapter 13).
    public class ChannelDma : Dma
    {
        public ChannelDma(Chip chip, Facts facts) : base(chip, facts, 0x08, 0x14)
        {
        }

        protected override Transfer Plan(Channel channel)
        {
            var control = this[channel.Control];
            var (near, far) = (Width(control, 8), Width(control, 10));
            return new(Bit(control, 14), Bit(control, 4), Bit(control, 5), near, far, Flag(Bit(control, 6), (uint)near), Flag(Bit(control, 7), (uint)far));
        }

        protected override uint Selection(Channel channel) => this[CSELR] >> 4 * channel.Index & 15;

        protected override void Reached(Channel channel, bool isOver, bool isCircular) => this[0] |= (GIF | (isOver ? TCIF : HTIF)) << 4 * channel.Index;

        protected override bool ClearFlags(int offset, uint value)
        {
            if(offset == 0x04)
            {
                // GIF clears all of a channel's flags, and stays only while another does.
                var left = this[0] & ~(value | (value & AllGif) * 15) & ~AllGif;
                this[0] = left | (left >> 1 | left >> 2) & AllGif;
            }
            return offset < 0x08;
        }

        protected override bool IsPending(Channel channel) => (this[0] >> 4 * channel.Index & this[channel.Control] & (TCIF | HTIF)) != 0;

        private const int CSELR = 0xA8;
        private const uint GIF = 1, TCIF = 2, HTIF = 4, AllGif = 0x1111_1111;
    }
}

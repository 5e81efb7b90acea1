namespace Mino.Stm32
{
    // An SPI master. A frame takes its time on the wire, and reaches the board with its last bit, so a pin that moves
    // too soon spoils it, as on a chip. The queues hold bytes, the lowest of a frame first.
    public abstract class Spi : Block
    {
        protected Spi(Chip chip, Facts facts) : base(chip, facts)
        {
            shift = new Alarm(clock, Shifted);
            (irq, txRequest, rxRequest) = (Irq("GLOBAL"), Request("TX"), Request("RX"));
        }

        public override bool IsBusy => shift.IsSet;

        public override void Reset()
        {
            base.Reset();
            Abort();
            (hasOverrun, Settings) = (false, null);
        }

        public override void Repin()
        {
            route = chip.Pins.Of(this, "SCK") | chip.Pins.Of(this, "MOSI") << 8 | chip.Pins.Of(this, "MISO", isInput: true) << 16;
            nss = chip.Pins.Of(this, "NSS");
            Update();
        }

        public override void Reclock() => Update();

        protected record Format(int Bits, int Divider, uint Mode, bool IsLsbFirst, bool Sends, bool Receives);

        // Set to null when its registers change.
        protected Format Settings { get => settings ??= ReadSettings(); set => settings = value; }

        protected abstract Format ReadSettings();

        protected abstract bool IsMaster { get; }

        protected abstract bool MayShift { get; }

        protected abstract bool MayInterrupt { get; }

        protected abstract int Capacity { get; }

        protected int FrameBytes => Settings.Bits > 16 ? 4 : Settings.Bits > 8 ? 2 : 1;

        // Brings the requests, the interrupt and NSS up to date.
        protected abstract void Signal();

        protected virtual void CountFrame()
        {
        }

        protected void Update(bool isBetweenFrames = false)
        {
            // Only an analyser sees where the clock rests.
            if(chip.IsFree && !shift.IsSet && !isBetweenFrames && IsMaster)
            {
                chip.Pins.Drive(route & 0xFF, Settings.Mode >= 2);
            }
            if(!shift.IsSet && Hz > 0 && MayShift && (!Settings.Sends || sending.Count >= FrameBytes))
            {
                (format, frame) = (Settings, Settings.Sends ? Take(sending, FrameBytes) : uint.MaxValue);
                frameNanos = format.Bits * format.Divider * Clock.Second / Hz;
                shift.At(clock.Now + frameNanos, Leeway);
            }
            else if(shift.IsSet)
            {
                shift.At(shift.Due, Leeway);
            }
            Signal();
        }

        // The core need not be stopped for a frame that can lead to no interrupt.
        private double Leeway => MayInterrupt ? 0 : Math.Min(txRequest.Leeway(frameNanos / 4), rxRequest.Leeway(frameNanos / 4));

        protected void Abort()
        {
            shift.Cancel();
            sending.Clear();
            received.Clear();
        }

        protected void Queue(uint value, int bytes)
        {
            if(sending.Count + bytes <= Capacity)
            {
                Put(sending, value, bytes);
            }
        }

        protected static uint Take(Queue<byte> queue, int bytes)
        {
            var value = 0u;
            for(var index = 0; index < bytes && queue.TryDequeue(out var next); index++)
            {
                value |= (uint)next << 8 * index;
            }
            return value;
        }

        protected readonly Queue<byte> sending = new(), received = new();
        protected readonly Interrupt irq;
        protected readonly DmaRequest txRequest, rxRequest;
        protected bool hasOverrun;
        protected int nss = Pins.None;

        private static void Put(Queue<byte> queue, uint value, int bytes)
        {
            for(var index = 0; index < bytes; index++)
            {
                queue.Enqueue((byte)(value >> 8 * index));
            }
        }

        private uint Ordered(uint value)
        {
            var reversed = 0u;
            for(var bit = 0; format.IsLsbFirst && bit < format.Bits; bit++)
            {
                reversed = reversed << 1 | value >> bit & 1;
            }
            return format.IsLsbFirst ? reversed : value;
        }

        private void Shifted()
        {
            if(format.Bits % 8 != 0)
            {
                Unmodelled($"with frames of {format.Bits} bits");
            }
            var (bits, answer, hz) = (Ordered(frame), 0u, Hz / format.Divider);
            for(var left = format.Bits; left >= 8; left -= 8)
            {
                answer = answer << 8 | chip.Host.Spi(route | (int)format.Mode << 24, hz, (byte)(bits >> left - 8), clock.Now - left * Clock.Second / hz);
            }
            if(format.Receives && received.Count + FrameBytes > Capacity)
            {
                hasOverrun = true;
            }
            else if(format.Receives)
            {
                Put(received, Ordered(answer), FrameBytes);
            }
            CountFrame();
            Update(isBetweenFrames: true);
        }

        private readonly Alarm shift;
        private Format format, settings;
        private uint frame;
        private double frameNanos;
        private int route = Pins.None;
    }

    // With one buffer each way (RM0090, chapter 28), or with FIFOs of four bytes (RM0351, chapter 42).
    public class ClassicSpi : Spi
    {
        public ClassicSpi(Chip chip, Facts facts) : base(chip, facts) => hasFifo = layout["frxth"] != null;

        public override bool MayWaitLong => Bit(this[CR1], SPE) && !Bit(this[CR1], MSTR) && !hasModeFault;

        public override void Reset()
        {
            base.Reset();
            (this[CR2], hasModeFault, wasRead) = (hasFifo ? 0x700u : 0, false, false);
        }

        public override uint Read(int offset, int size)
        {
            if(offset == DR)
            {
                (last, wasRead) = (received.Count > 0 ? Take(received, Bytes(size)) : last, hasOverrun);
                Signal();
                return last;
            }
            var value = offset == SR ? Status : this[offset];
            if(offset == SR && wasRead)
            {
                (hasOverrun, wasRead) = (false, false);
                Signal();
            }
            return value;
        }

        public override void Write(int offset, uint value, int size)
        {
            if(offset == DR)
            {
                if(!hasFifo)
                {
                    sending.Clear();
                }
                Queue(value, Bytes(size));
            }
            else if(offset != SR)
            {
                this[offset] = offset == CR2 && hasFifo && (value >> 8 & 15) < 3 ? value | 0x700 : value;
                Settings = null;
                // A master that finds itself selected gives up the bus.
                hasModeFault = (this[CR1] & 0x344) == 0x244;
                if(hasModeFault)
                {
                    this[CR1] &= ~0x44u;
                    chip.Host.Note($"{Name} had a mode fault, since SSM is set and SSI is not");
                }
                else if(MayWaitLong || offset == I2SCFGR && Bit(value, 11))
                {
                    Unmodelled(offset == I2SCFGR ? "as I2S" : "as a slave");
                }
            }
            Update();
        }

        protected override Format ReadSettings()
        {
            var control = this[CR1];
            var (isOneLine, isOutput) = (Bit(control, 15), Bit(control, 14));
            var bits = hasFifo ? (int)(this[CR2] >> 8 & 15) + 1 : Bit(control, 11) ? 16 : 8;
            return new(bits, 2 << (int)(control >> 3 & 7), control & 3, Bit(control, 7), isOneLine ? isOutput : !Bit(control, 10), !(isOneLine && isOutput));
        }

        protected override bool IsMaster => Bit(this[CR1], MSTR);

        protected override bool MayShift => Bit(this[CR1], SPE) && IsMaster;

        protected override bool MayInterrupt => (this[CR2] & 0xC0) != 0 || Bit(this[CR2], 5) && !hasOverrun && Settings.Receives && rxRequest.Channel == null;

        protected override int Capacity => hasFifo ? 4 : FrameBytes;

        protected override void Signal()
        {
            var control = this[CR2];
            rxRequest.Set(Bit(control, 0) && HasReceived);
            txRequest.Set(Bit(control, 1) && HasRoom && Bit(this[CR1], SPE));
            irq.Set(Bit(control, 7) && HasRoom || Bit(control, 6) && HasReceived || Bit(control, 5) && (hasOverrun || hasModeFault));
            // With NSSP, it rises whenever the bus is idle.
            chip.Pins.Drive(nss, Bit(control, 2) && MayShift ? hasFifo && Bit(control, 3) && !IsBusy : null);
        }

        private bool HasRoom => sending.Count <= (hasFifo ? 2 : 0);

        private bool HasReceived => received.Count >= (hasFifo && !Bit(this[CR2], 12) ? 2 : 1);

        private uint Status => Flag(HasReceived, 1) | Flag(HasRoom, 2) | Flag(hasModeFault, 0x20) | Flag(hasOverrun, 0x40) | Flag(IsBusy, 0x80)
            | Flag(hasFifo, (uint)(Math.Min(received.Count, 3) << 9 | Math.Min(sending.Count, 3) << 11));

        // With a FIFO, a wide access carries two short frames.
        private int Bytes(int size) => hasFifo ? Math.Max(Math.Min(size, 2), FrameBytes) : FrameBytes;

        private readonly bool hasFifo;
        private bool hasModeFault, wasRead;
        private uint last;

        private const int CR1 = 0x00, CR2 = 0x04, SR = 0x08, DR = 0x0C, I2SCFGR = 0x1C, MSTR = 2, SPE = 6;
    }

    // The H7's, which counts the frames of a transfer (RM0433, chapter 50).
    public class CountingSpi : Spi
    {
        public CountingSpi(Chip chip, Facts facts) : base(chip, facts)
        {
        }

        public override void Reset()
        {
            base.Reset();
            (this[CFG1], queued, shifted) = (0x0007_0007, 0, 0);
        }

        public override uint Read(int offset, int size)
        {
            if(offset != RXDR)
            {
                return offset == SR ? Status : this[offset];
            }
            var value = Take(received, Math.Max(size, FrameBytes));
            Update();
            return value;
        }

        public override void Write(int offset, uint value, int size)
        {
            switch(offset)
            {
            case TXDR when Bit(this[CR1], SPE):
                var frames = Math.Min(Math.Max(size / FrameBytes, 1), Total == 0 ? 4 : Total - queued);
                Queue(value, frames * FrameBytes);
                queued += frames;
                if(queued == Total)
                {
                    // TXTF masks the interrupts that ask for more.
                    (this[SR], this[IER]) = (this[SR] | TXTF, this[IER] & ~6u);
                }
                break;
            case IFCR:
                this[SR] &= ~value;
                hasOverrun &= !Bit(value, 6);
                break;
            case CR1:
                (this[CR1], Settings) = ((value | this[CR1] & CSTART) & ~CSUSP, null);
                if(!Bit(value, SPE))
                {
                    Abort();
                    (this[CR1], queued, shifted) = (this[CR1] & ~CSTART, 0, 0);
                }
                else if((value & CSUSP) != 0)
                {
                    (this[CR1], this[SR]) = (this[CR1] & ~CSTART, this[SR] | SUSP);
                }
                break;
            case not (SR or TXDR):
                (this[offset], Settings) = (value, null);
                break;
            }
            Update();
        }

        protected override Format ReadSettings()
        {
            var (lines, isOutput) = (this[CFG2] >> 17 & 3, Bit(this[CR1], 11));
            return new((int)(this[CFG1] & 31) + 1, 2 << (int)(this[CFG1] >> 28 & 7), this[CFG2] >> 24 & 3, Bit(this[CFG2], 23),
                lines == 3 ? isOutput : lines != 2, lines == 3 ? !isOutput : lines != 1);
        }

        protected override bool IsMaster => Bit(this[CFG2], 22);

        protected override bool MayShift => (this[CR1] & CSTART) != 0 && IsMaster && (Settings.Sends || received.Count + FrameBytes <= Capacity);

        protected override bool MayInterrupt => (this[IER] & 0x1F) != 0;

        protected override int Capacity => Name[3] <= '3' ? 16 : 8;

        protected override void CountFrame()
        {
            if(++shifted == Total)
            {
                (this[CR1], this[SR], queued, shifted) = (this[CR1] & ~CSTART, this[SR] | EOT, 0, 0);
            }
        }

        protected override void Signal()
        {
            rxRequest.Set(Bit(this[CFG1], 14) && received.Count >= ((this[SR] & EOT) != 0 ? 1 : Packet));
            txRequest.Set(Bit(this[CFG1], 15) && Bit(this[CR1], SPE) && Bit(Status, 1) && (Total == 0 || (this[SR] & TXTF) == 0));
            irq.Set((Status & this[IER] & 0x7F) != 0 || (this[IER] & EOT) != 0 && (Status & (Total == 0 ? SUSP | TXC : SUSP)) != 0);
            chip.Pins.Drive(nss, Bit(this[CFG2], 29) ? (this[CR1] & CSTART) == 0 != Bit(this[CFG2], 28) : null);
        }

        private int Total => (int)(this[CR2] & 0xFFFF);

        private int Packet => ((int)(this[CFG1] >> 5 & 15) + 1) * FrameBytes;

        private uint Status
        {
            get
            {
                var (hasPacket, hasRoom) = (received.Count >= Packet, sending.Count + Packet <= Capacity);
                var isDone = Total == 0 ? !IsBusy && sending.Count == 0 : (this[SR] & EOT) != 0;
                return this[SR] | Flag(hasPacket, 1) | Flag(hasRoom, 2) | Flag(hasPacket && hasRoom, 4) | Flag(hasOverrun, 0x40) | Flag(isDone, TXC)
                    | (uint)(received.Count % 4 / FrameBytes) << 13 | Flag(received.Count >= 4, 0x8000) | Flag(Total > 0 && !isDone, (uint)(Total - shifted) << 16);
            }
        }

        private int queued, shifted;

        private const int CR1 = 0x00, CR2 = 0x04, CFG1 = 0x08, CFG2 = 0x0C, IER = 0x10, SR = 0x14, IFCR = 0x18, TXDR = 0x20, RXDR = 0x30, SPE = 0;
        private const uint CSTART = 1 << 9, CSUSP = 1 << 10, EOT = 1 << 3, TXTF = 1 << 4, SUSP = 1 << 11, TXC = 1 << 12;
    }
}

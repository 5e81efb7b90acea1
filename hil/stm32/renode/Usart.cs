namespace Mino.Stm32
{
    // A UART, in the layout of the F1 and F4 or in the later one, whose flags have the same places. It has no FIFO.
    public class Usart : Block
    {
        public Usart(Chip chip, Facts facts) : base(chip, facts)
        {
            isClassic = layout.Offset("sr") >= 0;
            (cr1, cr3, brr, status, rdr, tdr) = isClassic ? (0x0C, 0x14, 0x08, 0x00, 0x04, 0x04) : (0x00, 0x08, 0x0C, 0x1C, 0x24, 0x28);
            (irq, txRequest, rxRequest) = (Irq("GLOBAL"), Request("TX"), Request("RX"));
            shift = new Alarm(clock, () =>
            {
                chip.Host.Uart(tx | rx << 8, Baud, shifted, clock.Now - FrameNanos);
                this[status] |= Flag(waiting == null, TC);
                Update();
            });
            arrival = new Alarm(clock, Arrive);
        }

        public override bool IsBusy => shift.IsSet;

        public override bool MayWaitLong => IsOn;

        public override void Reset()
        {
            base.Reset();
            shift.Cancel();
            arrival.Cancel();
            incoming.Clear();
            (this[status], waiting) = (TC, null);
        }

        public override void Repin()
        {
            (tx, rx) = (chip.Pins.Of(this, "TX"), chip.Pins.Of(this, "RX", isInput: true));
            Update();
        }

        public override void Reclock() => Update();

        // Bytes that have come in on a pin.
        public void Hear(int pin, byte[] bytes)
        {
            if(pin == rx && IsOn && Bit(this[cr1], RE))
            {
                Array.ForEach(bytes, incoming.Enqueue);
                arrival.At(Math.Min(arrival.Due, clock.Now));
            }
        }

        public override uint Read(int offset, int size)
        {
            if(offset == rdr)
            {
                this[status] &= ~(RXNE | Flag(isClassic, IDLE | ORE));
                Update();
                return data;
            }
            return offset == status ? Status : this[offset];
        }

        public override void Write(int offset, uint value, int size)
        {
            if(offset == tdr)
            {
                (waiting, this[status]) = ((byte)value, this[status] & ~TC);
            }
            else if(offset == status || !isClassic && offset is ICR or RQR)
            {
                this[status] &= isClassic ? value | ~(TC | RXNE) : offset == ICR ? ~(value & (TC | IDLE | ORE)) : ~Flag(offset == RQR && Bit(value, 3), RXNE);
            }
            else
            {
                this[offset] = value;
                if(IsOn && Bit(this[cr1], RE))
                {
                    chip.Host.Listen(tx | rx << 8, Baud);
                }
            }
            Update();
        }

        private bool IsOn => Bit(this[cr1], isClassic ? 13 : 0) && Hz > 0 && this[brr] != 0;

        private double Baud
        {
            get
            {
                var (hz, divider) = (Hz / Prescalers[Math.Min(this[PRESC], 11)], this[brr]);
                return layout.Variant == "LPUART" ? 256 * hz / divider : hz / (Bit(this[cr1], 15) ? Math.Max(divider >> 4 << 3 | divider & 7, 1) : divider);
            }
        }

        private double FrameNanos => (Bit(this[cr1], 12) ? 11 : 10) * Clock.Second / Baud;

        // TEACK and REACK follow TE and RE.
        private uint Status => this[status] | Flag(waiting == null, TXE) | Flag(!isClassic && Bit(this[cr1], TE), 1 << 21) | Flag(!isClassic && Bit(this[cr1], RE), 1 << 22);

        private void Arrive()
        {
            if(!incoming.TryDequeue(out var next))
            {
                this[status] |= IDLE;
            }
            else if(IsOn)
            {
                (data, this[status]) = (this[status] & RXNE) != 0 ? (data, this[status] | ORE) : (next, this[status] | RXNE);
                arrival.After(FrameNanos);
            }
            Update();
        }

        private void Update()
        {
            var control = this[cr1];
            if(!shift.IsSet && waiting is byte next && IsOn && Bit(control, TE))
            {
                (shifted, waiting) = (next, null);
                if(tx == chip.Host.Cable)
                {
                    chip.Host.Uart(tx | rx << 8, 0, next, clock.Now);
                    this[status] |= TC;
                }
                else
                {
                    shift.After(FrameNanos);
                }
            }
            rxRequest.Set(Bit(this[cr3], 6) && (Status & RXNE) != 0);
            txRequest.Set(Bit(this[cr3], 7) && IsOn && waiting == null);
            irq.Set((Status & control & (TXE | TC | RXNE | IDLE)) != 0 || (control & RXNE) != 0 && (Status & ORE) != 0);
        }

        private readonly bool isClassic;
        private readonly int cr1, cr3, brr, status, rdr, tdr;
        private readonly Interrupt irq;
        private readonly DmaRequest txRequest, rxRequest;
        private readonly Alarm shift, arrival;
        private readonly Queue<byte> incoming = new();
        private int tx, rx;
        private byte shifted, data;
        private byte? waiting;

        private const int RQR = 0x18, ICR = 0x20, PRESC = 0x2C, RE = 2, TE = 3;
        private const uint ORE = 8, IDLE = 0x10, RXNE = 0x20, TC = 0x40, TXE = 0x80;
        private static readonly int[] Prescalers = { 1, 2, 4, 6, 8, 10, 12, 16, 32, 64, 128, 256 };
    }
}

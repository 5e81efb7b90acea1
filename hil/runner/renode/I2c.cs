namespace Antmicro.Renode.Peripherals.Mino
{
    // A polled I2C master (RM0091, chapter 26). Renode's own model never reports a refused address, which is
    // how an EEPROM says that it is busy or absent.
    public class I2c : IDoubleWordPeripheral, IKnownSize
    {
        public long Size => 0x400;

        public Eeprom Device { get; set; }

        public void Reset() => (control1, control2, status, remaining) = (0, 0, 0, 0);

        public uint ReadDoubleWord(long offset)
        {
            if(offset == RXDR && (status & RXNE) != 0)
            {
                var value = Device.Read();
                Continue(remaining - 1);
                return value;
            }
            return offset switch { CR1 => control1, CR2 => control2, ISR => status | TXE, _ => 0 };
        }

        public void WriteDoubleWord(long offset, uint value)
        {
            switch(offset)
            {
            case CR1:
                control1 = value;
                status = (value & PE) != 0 ? status : 0;
                break;
            case CR2 when (control1 & PE) != 0:
                control2 = value & ~(START | STOP);
                Command(value);
                break;
            case ICR:
                status &= ~(value & (NACKF | STOPF));
                break;
            case TXDR when (status & TXIS) != 0:
                Device.Write((byte)value);
                Continue(remaining - 1);
                break;
            }
        }

        private void Command(uint value)
        {
            if((value & START) != 0 && !Device.Start((int)(value >> 1 & 0x7F)))
            {
                status = NACKF | STOPF;
            }
            else if((value & START) != 0 || (status & TCR) != 0)
            {
                Continue(value >> 16 & 0xFF);
            }
            else if((value & STOP) != 0)
            {
                Stop();
            }
        }

        // Raises the flag that asks the firmware for what comes next, with `bytes` of NBYTES to go.
        private void Continue(uint bytes)
        {
            remaining = bytes;
            status &= NACKF | STOPF;
            if(remaining > 0)
            {
                status |= (control2 & RD_WRN) != 0 ? RXNE : TXIS;
            }
            else if((control2 & (RELOAD | AUTOEND)) == AUTOEND)
            {
                Stop();
            }
            else
            {
                status |= (control2 & RELOAD) != 0 ? TCR : TC;
            }
        }

        private void Stop()
        {
            Device.Stop();
            status = status & NACKF | STOPF;
        }

        private uint control1, control2, status, remaining;

        private const long CR1 = 0x00, CR2 = 0x04, ISR = 0x18, ICR = 0x1C, RXDR = 0x24, TXDR = 0x28;
        private const uint PE = 1;
        private const uint RD_WRN = 1 << 10, START = 1 << 13, STOP = 1 << 14, RELOAD = 1 << 24, AUTOEND = 1 << 25;
        private const uint TXE = 1, TXIS = 1 << 1, RXNE = 1 << 2, NACKF = 1 << 4, STOPF = 1 << 5, TC = 1 << 6, TCR = 1 << 7;
    }
}

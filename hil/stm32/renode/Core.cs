namespace Mino.Stm32
{
    // Renode's Cortex-M, with what it asks of the world outside it answered here.
    //
    // Renode binds the calls from its translator by name, and finds these before its own. That spares each access
    // the system bus's locks and look-ups, which would cost more than all the rest of a polled transfer.
    public class Core : CortexM
    {
        public Core(Processor processor, string model, IMachine machine, NVIC nvic)
            : base(model, machine, nvic, numberOfMPURegions: model == "cortex-m7" ? 16u : 8u)
        {
            (this.processor, this.nvic) = (processor, nvic);
            // It is run by `Processor` and not by Renode's own thread, and would otherwise ignore interrupts.
            started = true;
        }

        public uint this[int register] => (uint)GetRegister(register).RawValue;

        [Export]
        protected new ulong ReadByteFromBus(ulong address, ulong _) => processor.Read((uint)address, 1);

        [Export]
        protected new ulong ReadWordFromBus(ulong address, ulong _) => processor.Read((uint)address, 2);

        [Export]
        protected new ulong ReadDoubleWordFromBus(ulong address, ulong _) => processor.Read((uint)address, 4);

        [Export]
        protected new ulong ReadQuadWordFromBus(ulong address, ulong _) =>
            processor.Read((uint)address, 4) | (ulong)processor.Read((uint)address + 4, 4) << 32;

        [Export]
        protected new void WriteByteToBus(ulong address, ulong value, ulong _) => processor.Write((uint)address, (uint)value, 1);

        [Export]
        protected new void WriteWordToBus(ulong address, ulong value, ulong _) => processor.Write((uint)address, (uint)value, 2);

        [Export]
        protected new void WriteDoubleWordToBus(ulong address, ulong value, ulong _) => processor.Write((uint)address, (uint)value, 4);

        [Export]
        protected new void WriteQuadWordToBus(ulong address, ulong value, ulong _)
        {
            processor.Write((uint)address, (uint)value, 4);
            processor.Write((uint)address + 4, (uint)(value >> 32), 4);
        }

        // An exception that the instruction at PC raises.
        [Export]
        protected void SetPendingIRQ(int exception)
        {
            if(exception == SupervisorCall)
            {
                nvic.SetPendingIRQ(exception);
            }
            else
            {
                processor.Fault(exception);
            }
        }

        [Export]
        protected uint DoSemihosting() => processor.Semihost(this[0], this[1]);

        public const int StackPointer = 13, Link = 14, ProgramCounter = 15, WhichStack = 21, OtherStack = 22, Status = 25, Primask = 28, FirstDouble = 42;

        private readonly Processor processor;
        private readonly NVIC nvic;

        private const int SupervisorCall = 11;
    }
}

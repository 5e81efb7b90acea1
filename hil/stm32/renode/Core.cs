namespace Mino.Stm32
{
    // Renode's Cortex-M, with what it asks of the world outside it answered here.
    //
    // Renode binds the calls from its translator by name, and finds these before its own. Accesses to the bus are
    // bound straight to the translator, since Renode's locks, look-ups and wrappers would cost more than all the rest.
    public unsafe class Core : CortexM
    {
        public Core(Processor processor, string model, IMachine machine, NVIC nvic)
            : base(model, machine, nvic, numberOfMPURegions: model == "cortex-m7" ? 16u : 8u)
        {
            (Core.processor, this.nvic) = (processor, nvic);
            // It is run by `Processor` and not by Renode's own thread, and would otherwise ignore interrupts.
            started = true;
            var file = typeof(TranslationCPU).GetField("libraryFile", BindingFlags.Instance | BindingFlags.NonPublic).GetValue(this);
            var translator = NativeLibrary.Load((string)file);
            // These two only read a field, and most accesses need them.
            readCount = (delegate* unmanaged[Cdecl, SuppressGCTransition]<ulong>)NativeLibrary.GetExport(translator, "tlib_get_total_executed_instructions");
            readRegister = (delegate* unmanaged[Cdecl, SuppressGCTransition]<int, uint>)NativeLibrary.GetExport(translator, "tlib_get_register_value_32");
            void Attach(string name, void* function) =>
                ((delegate* unmanaged[Cdecl]<void*, void>)NativeLibrary.GetExport(translator, $"renode_external_attach__{name}"))(function);
            void AttachPair(string width, delegate* unmanaged<ulong, ulong, ulong> read, delegate* unmanaged<ulong, ulong, ulong, void> write)
            {
                Attach($"FuncUInt64UInt64UInt64__Read{width}FromBus", read);
                Attach($"ActionUInt64UInt64UInt64__Write{width}ToBus", write);
            }
            AttachPair("Byte", &Read1, &Write1);
            AttachPair("Word", &Read2, &Write2);
            AttachPair("DoubleWord", &Read4, &Write4);
            AttachPair("QuadWord", &Read8, &Write8);
        }

        public uint this[int register] => readRegister(register);

        public ulong Count => readCount();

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

        [UnmanagedCallersOnly]
        private static ulong Read1(ulong address, ulong _) => processor.Read((uint)address, 1);

        [UnmanagedCallersOnly]
        private static ulong Read2(ulong address, ulong _) => processor.Read((uint)address, 2);

        [UnmanagedCallersOnly]
        private static ulong Read4(ulong address, ulong _) => processor.Read((uint)address, 4);

        [UnmanagedCallersOnly]
        private static ulong Read8(ulong address, ulong _) => processor.Read((uint)address, 4) | (ulong)processor.Read((uint)address + 4, 4) << 32;

        [UnmanagedCallersOnly]
        private static void Write1(ulong address, ulong value, ulong _) => processor.Write((uint)address, (uint)value, 1);

        [UnmanagedCallersOnly]
        private static void Write2(ulong address, ulong value, ulong _) => processor.Write((uint)address, (uint)value, 2);

        [UnmanagedCallersOnly]
        private static void Write4(ulong address, ulong value, ulong _) => processor.Write((uint)address, (uint)value, 4);

        [UnmanagedCallersOnly]
        private static void Write8(ulong address, ulong value, ulong _)
        {
            processor.Write((uint)address, (uint)value, 4);
            processor.Write((uint)address + 4, (uint)(value >> 32), 4);
        }

        // A process has one chip.
        private static Processor processor;
        private readonly NVIC nvic;
        private readonly delegate* unmanaged[Cdecl, SuppressGCTransition]<ulong> readCount;
        private readonly delegate* unmanaged[Cdecl, SuppressGCTransition]<int, uint> readRegister;

        private const int SupervisorCall = 11;
    }
}

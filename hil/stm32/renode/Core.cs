namespace Mino.Stm32
{
    // Renode's Cortex-M, with what it asks of the world outside it answered here.
    //
    // Renode binds the calls from its translator by name, and finds these before its own. Running, accesses and interrupts are
    // bound straight to the translator, since Renode's locks, look-ups and wrappers would cost more than all the rest.
    // That is unsafe only as any call into C is: the signatures are those of the translator's exports.c and callbacks in Renode 1.16.1.
    public unsafe class Core : CortexM
    {
        public Core(Processor processor, string model, IMachine machine, NVIC nvic)
            : base(model, machine, nvic, numberOfMPURegions: model == "cortex-m7" ? 16u : 8u)
        {
            Core.processor = processor;
            // It is run by `Processor` and not by Renode's own thread, and would otherwise ignore interrupts.
            started = true;
            var file = typeof(TranslationCPU).GetField("libraryFile", BindingFlags.Instance | BindingFlags.NonPublic).GetValue(this);
            var translator = NativeLibrary.Load((string)file);
            IntPtr Find(string name) => NativeLibrary.GetExport(translator, name);
            // Those that skip the transition only touch a field.
            readCount = (delegate* unmanaged[Cdecl, SuppressGCTransition]<ulong>)Find("tlib_get_total_executed_instructions");
            readRegister = (delegate* unmanaged[Cdecl, SuppressGCTransition]<int, uint>)Find("tlib_get_register_value_32");
            setInterrupt = (delegate* unmanaged[Cdecl, SuppressGCTransition]<int, int, void>)Find("tlib_set_irq");
            requestReturn = (delegate* unmanaged[Cdecl, SuppressGCTransition]<void>)Find("tlib_set_return_request");
            takeCount = (delegate* unmanaged[Cdecl, SuppressGCTransition]<ulong>)Find("tlib_get_executed_instructions");
            unwind = (delegate* unmanaged[Cdecl, SuppressGCTransition]<void>)Find("tlib_unwind");
            execute = (delegate* unmanaged[Cdecl]<int, int>)Find("tlib_execute_ex");
            void Attach(string name, void* function) =>
                ((delegate* unmanaged[Cdecl]<void*, void>)Find($"renode_external_attach__{name}"))(function);
            void AttachPair(string width, delegate* unmanaged<ulong, ulong, ulong> read, delegate* unmanaged<ulong, ulong, ulong, void> write)
            {
                Attach($"FuncUInt64UInt64UInt64__Read{width}FromBus", read);
                Attach($"ActionUInt64UInt64UInt64__Write{width}ToBus", write);
            }
            AttachPair("Byte", &Read1, &Write1);
            AttachPair("Word", &Read2, &Write2);
            AttachPair("DoubleWord", &Read4, &Write4);
            AttachPair("QuadWord", &Read8, &Write8);
            Attach("ActionString__ReportAbort", (delegate* unmanaged<byte*, void>)&GiveUp);
            Attach("FuncInt32__AcknowledgeIRQ", (delegate* unmanaged<int>)&Acknowledge);
            Attach("FuncInt32__FindPendingIRQ", (delegate* unmanaged<int>)&FindPending);
            Attach("FuncInt32__PendingMaskedIRQ", (delegate* unmanaged<int>)&IsKnocking);
            Attach("ActionInt32__CompleteIRQ", (delegate* unmanaged<int, void>)&Complete);
            Attach("ActionInt32UInt32__OnBASEPRIWrite", (delegate* unmanaged<int, uint, void>)&SetBasePriority);
        }

        public uint this[int register] => readRegister(register);

        public ulong Count => readCount();

        public ExecutionResult Run(int instructions)
        {
            hasGivenUp = false;
            var result = (TlibExecutionResult)execute(instructions);
            takeCount();
            return hasGivenUp ? ExecutionResult.Aborted : result == TlibExecutionResult.WaitingForInterrupt ? ExecutionResult.WaitingForInterrupt : ExecutionResult.Ok;
        }

        public void EndRun() => requestReturn();

        public void SetInterrupt(bool isRaised) => setInterrupt(HardInterrupt, isRaised ? 1 : 0);

        // An exception that the instruction at PC raises.
        [Export]
        protected void SetPendingIRQ(int exception)
        {
            if(exception == SupervisorCall)
            {
                processor.Nvic.Pend(exception);
            }
            else
            {
                processor.Fault(exception);
            }
        }

        [Export]
        protected uint DoSemihosting() => processor.Semihost(this[0], this[1]);

        public const int StackPointer = 13, Link = 14, ProgramCounter = 15, WhichStack = 21, OtherStack = 22, Status = 25, Primask = 28, Faultmask = 30, FirstDouble = 42;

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

        [UnmanagedCallersOnly]
        private static int Acknowledge() => processor.Nvic.Acknowledge();

        [UnmanagedCallersOnly]
        private static int FindPending() => processor.Nvic.Update();

        [UnmanagedCallersOnly]
        private static int IsKnocking() => processor.Nvic.IsKnocking ? 1 : 0;

        [UnmanagedCallersOnly]
        private static void Complete(int exception) => processor.Nvic.Complete(exception & 0xFF);

        [UnmanagedCallersOnly]
        private static void SetBasePriority(int priority, uint _) => processor.Nvic.SetBasePriority(priority);

        // As when it is to fetch from where there is no memory.
        [UnmanagedCallersOnly]
        private static void GiveUp(byte* _)
        {
            hasGivenUp = true;
            unwind();
        }

        // A process has one chip.
        private static bool hasGivenUp;
        private static delegate* unmanaged[Cdecl, SuppressGCTransition]<void> unwind, requestReturn;
        private static delegate* unmanaged[Cdecl]<int, int> execute;
        private static Processor processor;
        private readonly delegate* unmanaged[Cdecl, SuppressGCTransition]<int, int, void> setInterrupt;
        private readonly delegate* unmanaged[Cdecl, SuppressGCTransition]<ulong> readCount, takeCount;
        private readonly delegate* unmanaged[Cdecl, SuppressGCTransition]<int, uint> readRegister;

        private const int SupervisorCall = 11, HardInterrupt = 2;
    }
}

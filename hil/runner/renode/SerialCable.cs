namespace Antmicro.Renode.Peripherals.Mino
{
    // Carries a UART's bytes to and from the runner, which offers them on a pseudo-terminal.
    public static class SerialCable
    {
        public static void Connect(IUART uart, Socket runner, Pacer pacer)
        {
            var sent = new List<byte>();
            uart.CharReceived += sent.Add;
            pacer.SliceEnded += () =>
            {
                if(sent.Count > 0)
                {
                    runner.Send(sent.ToArray(), SocketFlags.None, out _);
                    sent.Clear();
                }
            };
            Pacer.StartThread(() =>
            {
                var buffer = new byte[256];
                for(int count; (count = runner.Receive(buffer, SocketFlags.None, out _)) > 0;)
                {
                    var received = buffer.Take(count).ToList();
                    pacer.Deliver(() => received.ForEach(uart.WriteChar));
                }
            });
        }
    }
}

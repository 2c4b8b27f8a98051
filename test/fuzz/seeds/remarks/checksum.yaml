--- !Analysis
Pass:            blockcost
Name:            FunctionCost
DebugLoc:        { File: 'checksum.c', Line: 5, Column: 0 }
Function:        checksum
Args:
  - Symbol: 'checksum'
  - String: ': '
  - Cycles: '4049.83'
  - String: ' cycles a call on '
  - Table: 'znver3'
  - String: '; bottleneck: '
  - Bottleneck: 'recurrence'
  - String: '; loop bounds assumed to be '
  - AssumedTrips: '1024'
  - String: '; branches assumed predicted'
  - String: '; millicycles a call: '
  - Millicycles: '4049825'
...
--- !Analysis
Pass:            blockcost
Name:            FunctionRecord
Function:        checksum
Args:
  - Record: 'bc1:checksum,checksum.c,generic,:ABCFAAAFeYsBCIFCIDcACFcICBfICBaCAfaAAEKBSRBCLBBLBE:SbglIyKE5Jzyy0iF9nQAMclIurMBAAAAAQAAD7YED0wxwEgPr8JI_8FJicBIOc51AMNMicDD.'
...
--- !Analysis
Pass:            blockcost
Name:            LoopCost
DebugLoc:        { File: 'checksum.c', Line: 9, Column: 5 }
Function:        checksum
Args:
  - String: 'loop at bb.'
  - Block: '4'
  - String: ': '
  - Cycles: '4.00'
  - String: ' cycles a source iteration on '
  - Table: 'znver3'
  - String: '; '
  - Trips: '1024.00'
  - String: ' trips, '
  - Basis: 'assumed'
  - String: '; '
  - CallCycles: '4046.98'
  - String: ' cycles a call'
  - String: '; bottleneck: '
  - Bottleneck: 'recurrence'
  - String: ', '
  - Cause: 'chain through registers'
...
--- !Analysis
Pass:            blockcost
Name:            BlockCost
DebugLoc:        { File: 'checksum.c', Line: 9, Column: 26 }
Function:        checksum
Args:
  - String: 'bb.'
  - Block: '0'
  - String: ': '
  - Cycles: '0.50'
  - String: ' cycles on '
  - Table: 'znver3'
  - String: '; runs a call: '
  - Frequency: '1.00'
  - String: '; bottleneck: '
  - Bottleneck: 'resources'
  - String: ', '
  - Cause: 'alu0123'
  - String: '; millicycles a call: '
  - BlockMillicycles: '500'
...
--- !Analysis
Pass:            blockcost
Name:            BlockCost
DebugLoc:        { File: 'checksum.c', Line: 5, Column: 0 }
Function:        checksum
Args:
  - String: 'bb.'
  - Block: '3'
  - String: ': '
  - Cycles: '0.34'
  - String: ' cycles on '
  - Table: 'znver3'
  - String: '; runs a call: '
  - Frequency: '1.00'
  - String: '; bottleneck: '
  - Bottleneck: 'penalties'
  - String: ', '
  - Cause: 'locked or microcoded instructions'
  - String: '; millicycles a call: '
  - BlockMillicycles: '340'
...
--- !Analysis
Pass:            blockcost
Name:            BlockCost
DebugLoc:        { File: 'checksum.c', Line: 10, Column: 24 }
Function:        checksum
Args:
  - String: 'bb.'
  - Block: '4'
  - String: ': '
  - Cycles: '3.95'
  - String: ' cycles on '
  - Table: 'znver3'
  - String: '; runs a call: '
  - Frequency: '1024.00'
  - String: '; bottleneck: '
  - Bottleneck: 'recurrence'
  - String: ', '
  - Cause: 'chain through registers'
  - String: '; millicycles a call: '
  - BlockMillicycles: '4046985'
...
--- !Analysis
Pass:            blockcost
Name:            BlockCost
DebugLoc:        { File: 'checksum.c', Line: 11, Column: 5 }
Function:        checksum
Args:
  - String: 'bb.'
  - Block: '2'
  - String: ': '
  - Cycles: '2.00'
  - String: ' cycles on '
  - Table: 'znver3'
  - String: '; runs a call: '
  - Frequency: '1.00'
  - String: '; bottleneck: '
  - Bottleneck: 'penalties'
  - String: ', '
  - Cause: 'locked or microcoded instructions'
  - String: '; millicycles a call: '
  - BlockMillicycles: '2000'
...
--- !Analysis
Pass:            blockcost
Name:            BlockCost
DebugLoc:        { File: 'checksum.c', Line: 11, Column: 5 }
Function:        checksum
Args:
  - String: 'bb.'
  - Block: '1'
  - String: ': '
  - Cycles: '2.17'
  - String: ' cycles on '
  - Table: 'znver3'
  - String: '; runs a call: '
  - Frequency: '0.00'
  - String: '; bottleneck: '
  - Bottleneck: 'penalties'
  - String: ', '
  - Cause: 'locked or microcoded instructions'
  - String: '; millicycles a call: '
  - BlockMillicycles: '0'
...

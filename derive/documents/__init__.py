"""Documents to verdicts, in passes. Each sees only the results of those before it.

formats     files to prose and formulas        names     what each name is, section by section
syntax      a formula to trees                 terms     trees to terms
outline     sentences, theorems and sections   claims    roles, premises and claims
prose       what the words declare and hint    verdicts  what the kernel and the refuter say
"""

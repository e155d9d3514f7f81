"""Types across the whole program: which pointers, in all its functions, point at one kind of object.

| Module      | Job                                                                                    |
|-------------|----------------------------------------------------------------------------------------|
| `survey`    | Reads one function's code for what it does with pointers                               |
| `kinds`     | Merges all functions' pointers into kinds, with `callbacks`, `neighbours`, `pointers`  |
|             | and `layouts`                                                                          |
| `knowledge` | Describes each kind, and `indexing` keeps that in the index, with `arities`            |
| `naming`    | Finds the project's own type for a kind, in one function's context, with `explaining`  |
|             | Its guesses come from `guessing`, with `origins`, `conventions` and `written`          |
| `sharing`   | Gives a function those types, and one invented struct for each other kind              |
|             | `members` says what its members hold, and which struct a table's rows are              |
"""

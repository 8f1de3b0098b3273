/* The manual's programs compute what they say. make renames each one's main. */
#include "../harness.h"

int readme_main(void);
int tutorial_main(void);

int main(void)
{
    EXPECT("the kernels are there", chdir("kernels") == 0);
    EXPECT("the README's program gets its result", readme_main() == 0);
    EXPECT("the tutorial's program gets its result", tutorial_main() == 0);
    return failures != 0;
}
